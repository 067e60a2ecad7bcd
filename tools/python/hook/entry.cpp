// What the Python module calls. No header or symbol of Python's is used, so one file serves them
// all.
#include <cstdlib>
#include <cstring>
#include <exception>

#include "loader/os/os.hpp"
#include "tools/python/hook/opening.hpp"
#include "tools/python/hook/system.hpp"

namespace cublas_lazy::hook {
namespace {

/// Gives whether `work` succeeded. `text` is then its result, and otherwise the reason. It is null
/// if memory has run out, and is for the caller to free.
template <class Work>
bool answer_with(char** text, Work work) {
  try {
    *text = strdup(work().c_str());
    return *text != nullptr;
  } catch (const std::exception& error) {
    *text = strdup(error.what());
    return false;
  }
}

}  // namespace

#pragma GCC visibility push(default)

/// Python calls this as that of an extension, and raises SystemError since it gives no module.
/// Importing ctypes for the call would take longer than all the rest.
extern "C" void* PyInit_hook() {
  try {
    if (!os::is_privileged()) install();
  } catch (...) {  // NOLINT(bugprone-empty-catch): Python starts as it would without us.
  }
  return nullptr;
}

extern "C" bool cublas_lazy_hook_preload(int major, char** text) {
  return answer_with(text, [&] {
    preload(major);
    return std::string();
  });
}

extern "C" bool cublas_lazy_hook_report(char** text) { return answer_with(text, report); }

extern "C" void cublas_lazy_hook_free(char* text) { std::free(text); }

#pragma GCC visibility pop

}  // namespace cublas_lazy::hook
