// What the Python module calls. No header or symbol of Python's is used, so one file serves them
// all.
#include <exception>

#include "loader/os/os.hpp"
#include "tools/python/hook/opening.hpp"
#include "tools/python/hook/system.hpp"

namespace cublas_lazy::hook {
namespace {

/// Gives whether `work` succeeded. `text` is then its result, and otherwise the reason.
template <class Work>
bool answer_with(const char** text, Work work) {
  thread_local std::string kept;
  try {
    try {
      *text = (kept = work()).c_str();
      return true;
    } catch (const std::exception& error) {
      *text = (kept = error.what()).c_str();
    }
  } catch (...) {
    *text = "out of memory";
  }
  return false;
}

}  // namespace

#pragma GCC visibility push(default)

/// Python calls this as that of an extension, and raises SystemError since it gives no module.
/// Importing ctypes for the call would take longer than all the rest.
extern "C" void* PyInit_hook() {
  const char* ignored = nullptr;
  answer_with(&ignored, [] {
    if (!os::is_privileged()) install();
    return "";
  });
  return nullptr;
}

extern "C" bool cublas_lazy_hook_preload(int major, const char** text) {
  return answer_with(text, [&] {
    preload(major);
    return "";
  });
}

extern "C" bool cublas_lazy_hook_report(const char** text) { return answer_with(text, report); }

#pragma GCC visibility pop

}  // namespace cublas_lazy::hook
