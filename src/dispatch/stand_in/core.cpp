// What the three stand-ins of one major jump to, so that they share one choice. The names are not
// NVIDIA's, so no other library's call can end here.
#include "src/core/signatures.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parenthesised lists.
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) \
  extern "C" Result stand_in_##name parameters {               \
    return cublas_lazy::slot_##name.target() arguments;        \
  }
#include "src/core/blas_entries.hpp"
#include "src/core/runtime_entries.hpp"
#undef CUBLAS_LAZY_ENTRY

#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) \
  extern "C" Result name parameters;                           \
  extern "C" Result stand_in_##name parameters { return name arguments; }
#include "src/fatbin/hook_entries.inc"
// NOLINTEND(bugprone-macro-parentheses)
