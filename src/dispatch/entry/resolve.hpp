// Defines CUBLAS_LAZY_ENTRY to make a function's slot, and the resolver that the slot starts at.
#pragma once

#include "src/core/bind.hpp"
#include "src/core/errors.hpp"
#include "src/core/signatures.hpp"

namespace cublas_lazy {

/// What to call this time. Null if the function is refused, and then the slot stays as it is.
__attribute__((noinline)) inline void* resolve(const char* name,
                                               std::atomic<void*>& slot) noexcept {
  const Binding binding = bind(name);
  if (binding.address != nullptr && binding.is_lasting) slot = binding.address;
  return binding.address;
}

template <class Result>
__attribute__((noinline)) Result refusal() noexcept {
  return failure<Result>(refusal_status());
}

}  // namespace cublas_lazy

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parenthesised lists.
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments)    \
  namespace cublas_lazy {                                         \
  static Result resolve_##name parameters {                       \
    void* target = resolve(#name, slot_##name.address);           \
    if (target == nullptr) return refusal<Result>();              \
    return reinterpret_cast<signature_##name*>(target) arguments; \
  }                                                               \
  Slot<signature_##name> slot_##name{&resolve_##name};            \
  }
// NOLINTEND(bugprone-macro-parentheses)
