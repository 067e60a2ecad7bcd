// Defines CUBLAS_LAZY_ENTRY to make the function that programs call: one jump through its slot.
//
// Each exports_*.cpp includes the headers that declare its functions, so the compiler checks every
// generated signature against NVIDIA's.
#pragma once

#include "src/core/slot.hpp"

#ifdef CUBLAS_LAZY_STAND_IN
#include "src/dispatch/stand_in/forward.hpp"
#else
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parenthesised lists.
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments)                \
  CUBLAS_LAZY_DECLARE_SLOT(Result, slot_##name, signature_##name, parameters) \
  extern "C" Result name parameters { return cublas_lazy::slot_##name.target() arguments; }
// NOLINTEND(bugprone-macro-parentheses)
#endif
