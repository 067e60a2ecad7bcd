// One slot for each function. It starts at the function's resolver and ends at its implementation.
#pragma once

#include <cublas_lazy/compat.h>

#include <atomic>

#ifdef _WIN32
#define CUBLAS_LAZY_HIDDEN
#else
#define CUBLAS_LAZY_HIDDEN __attribute__((visibility("hidden")))
#endif

// Names are pasted and never expanded, since NVIDIA's headers define many of them as macros.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define CUBLAS_LAZY_DECLARE_SLOT(Result, slot, signature, parameters) \
  namespace cublas_lazy {                                             \
  using signature = Result parameters;                                \
  extern CUBLAS_LAZY_HIDDEN std::atomic<signature*> slot;             \
  }
// NOLINTEND(bugprone-macro-parentheses)
