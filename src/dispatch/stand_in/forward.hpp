// Defines CUBLAS_LAZY_ENTRY to make a function of a stand-in: one jump to the core.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parenthesised lists.
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) \
  extern "C" Result stand_in_##name parameters;                \
  extern "C" Result name parameters { return stand_in_##name arguments; }
// NOLINTEND(bugprone-macro-parentheses)
