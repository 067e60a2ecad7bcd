#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include "src/auditor/ask.hpp"
#include "tools/python/hook/opening.hpp"
#include "tools/python/hook/rebind.hpp"
#include "tools/python/hook/system.hpp"

namespace cublas_lazy::hook {
namespace {

/// The loader has read these once, and a program may change them for its children.
std::string value_at_start(const char* variable) {
  static const auto* const at_start = new auditor::Environment(environ);
  return (*at_start)[variable];
}

[[gnu::noinline]] const char* name_to_open(const char* name, int flags, void* return_address) {
  if (name == nullptr || *name == '\0' || (flags & RTLD_NOLOAD) != 0) return name;
  try {
    Dl_info info{};
    void* caller = nullptr;
    dladdr1(return_address, &info, &caller, RTLD_DL_LINKMAP);
    const std::optional<std::string> other = prepare_to_open(
        caller != nullptr ? static_cast<link_map*>(caller)->l_name : "", name, false);
    // Never freed, since the loader reads it while constructors may open more. It is rare.
    return other && *other != name ? (new std::string(*other))->c_str() : name;
  } catch (...) {
    return name;  // The loader goes its own way.
  }
}

/// It has to end in a jump: glibc takes the run path and $ORIGIN from the return address.
void* watched_dlopen(const char* name, int flags) {
  return dlopen(name_to_open(name, flags, __builtin_return_address(0)), flags);
}

}  // namespace

void install() {
  // Under `run`, the auditor does all this and more.
  if (value_at_start("LD_AUDIT").find(auditor::file_ending) == std::string::npos)
    rebind("dlopen", reinterpret_cast<uintptr_t>(&watched_dlopen));
}

Process this_process() {
  Process process = Process::current();
  process.environment = [](const char* variable) {
    return starts_with(variable, "LD_") ? value_at_start(variable) : os::environment(variable);
  };
  return process;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Windows adds to it.
auditor::Fields ask(const std::string& command, const char* event, auditor::Fields question) {
  return auditor::ask(command, event, question,
                      auditor::environment_for_command(environ, value_at_start("LD_LIBRARY_PATH")));
}

}  // namespace cublas_lazy::hook
