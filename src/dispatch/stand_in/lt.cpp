// The stand-in for Lt on Linux. A real libcublas can be given this file as its Lt, and the calls
// then go on to a real one.
#include <cublasLt.h>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstring>

#include "src/core/slot.hpp"

namespace {

// The signatures of these are not published. Naming every register that can hold an argument, and
// ending in a jump, passes on the registers and the stack as they came.
#define CUBLAS_LAZY_ANY_ARGUMENTS(word, real)                                                \
  (word w0, word w1, word w2, word w3, word w4, word w5, word w6, word w7, real r0, real r1, \
   real r2, real r3, real r4, real r5, real r6, real r7)

/// For a real libcublas that came after the program had loaded this file for itself.
template <class... Arguments>
long refuse(Arguments... /*ignored*/) {
  std::fputs(
      "cublas_lazy: NVIDIA's libcublas was loaded after a stand-in had taken the name of its Lt. "
      "Name its folder in CUBLAS_LAZY_PATH, with :default, for cublas-lazy run.\n",
      stderr);
  return CUBLAS_STATUS_NOT_INITIALIZED;
}

int name_lt_beside_cublas(dl_phdr_info* module, size_t /*size*/, void* result) {
  const char* name = std::strrchr(module->dlpi_name, '/');
  const char stem[] = "/libcublas.so." CUBLAS_LAZY_MAJOR;
  if (name == nullptr || std::strncmp(name, stem, sizeof stem - 1) != 0) return 0;
  std::snprintf(static_cast<char*>(result), PATH_MAX, "%.*s/libcublasLt.so." CUBLAS_LAZY_MAJOR,
                static_cast<int>(name - module->dlpi_name), module->dlpi_name);
  return 1;
}

/// Null unless a real libcublas is being loaded with this file.
void* open_real_lt() {
  char path[PATH_MAX];
  if (dl_iterate_phdr(name_lt_beside_cublas, path) == 0 || access(path, F_OK) != 0) return nullptr;
  void* lt = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const bool is_stand_in = lt != nullptr && dlsym(lt, "stand_in_cublasLtCreate") != nullptr;
  return is_stand_in ? nullptr : lt;
}

template <class Function>
void lead_to(void* library, const char* name, Function*& target) {
  if (void* address = dlsym(library, name)) target = reinterpret_cast<Function*>(address);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parenthesised lists.
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) \
  extern "C" Result stand_in_##name parameters;                \
  static auto* target_##name = stand_in_##name;                \
  extern "C" Result name parameters { return target_##name arguments; }
#define CUBLAS_LAZY_INNER_ENTRY(name)                                           \
  static long(*target_##name) CUBLAS_LAZY_ANY_ARGUMENTS(long, double) = refuse; \
  extern "C" long name CUBLAS_LAZY_ANY_ARGUMENTS(long, double) {                \
    return target_##name CUBLAS_LAZY_ANY_ARGUMENTS(, );                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
#include "src/core/generated/lt.inc"
#include "src/dispatch/stand_in/lt_inner_entries.inc"
#undef CUBLAS_LAZY_ENTRY
#undef CUBLAS_LAZY_INNER_ENTRY

/// For the libcublas that the core has chosen. The public functions reach its Lt through the core.
extern "C" void cublas_lazy_lead_inner_entries_to(void* lt) {
#define CUBLAS_LAZY_INNER_ENTRY(name) lead_to(lt, #name, target_##name);
#include "src/dispatch/stand_in/lt_inner_entries.inc"
  dlerror();
}

namespace {

// For one that loads this file, as LD_LIBRARY_PATH precedes its own run path. It is done at load,
// since an entry point of unknown signature can do nothing but jump.
[[gnu::constructor]] void step_aside_for_a_real_lt() {
  void* lt = open_real_lt();
  if (lt == nullptr) return;
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) CUBLAS_LAZY_INNER_ENTRY(name)
#include "src/core/generated/lt.inc"
  cublas_lazy_lead_inner_entries_to(lt);
}

}  // namespace
