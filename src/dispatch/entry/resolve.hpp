// Defines CUBLAS_LAZY_ENTRY to make a function's slot, and the resolver that the slot starts at.
#pragma once

#include "src/core/bind.hpp"
#include "src/core/errors.hpp"
#include "src/core/signatures.hpp"

namespace cublas_lazy {

template <class Result, class... Arguments>
Result refuse(Arguments... /*arguments*/) {
  return failure<Result>(refusal_status());
}

/// What to call this time. Where the function is refused the slot stays at its resolver.
template <class Result, class... Arguments>
__attribute__((noinline)) auto resolve(const char* name,
                                       std::atomic<Result (*)(Arguments...)>& slot,
                                       Result (*resolver)(Arguments...)) noexcept {
  const Binding binding = bind(name);
  if (binding.address == nullptr) return &refuse<Result, Arguments...>;
  const auto target = reinterpret_cast<Result (*)(Arguments...)>(binding.address);
  // Not a plain store: the slot may have been pointed at a wrapper meanwhile.
  if (binding.is_lasting) slot.compare_exchange_strong(resolver, target);
  return target;
}

}  // namespace cublas_lazy

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parenthesised lists.
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments)     \
  namespace cublas_lazy {                                          \
  static Result resolve_##name parameters {                        \
    return resolve(#name, slot_##name, &resolve_##name) arguments; \
  }                                                                \
  std::atomic<signature_##name*> slot_##name{&resolve_##name};     \
  }
// NOLINTEND(bugprone-macro-parentheses)
