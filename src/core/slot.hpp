// One slot for each function. It starts at the function's resolver and ends at its implementation.
#pragma once

#include <cublas_lazy/compat.h>

#include <atomic>

#ifdef _WIN32
#define CUBLAS_LAZY_HIDDEN
#else
#define CUBLAS_LAZY_HIDDEN __attribute__((visibility("hidden")))
#endif

namespace cublas_lazy {

/// One type of atomic serves all signatures: a type for each doubles the time to compile them.
template <class Signature>
union Slot {
  constexpr explicit Slot(Signature* first) noexcept : resolver(first) {}

  /// A relaxed load is enough, as for the dynamic linker's own lazy binding: a slot points at code,
  /// and whatever state that code reads has synchronisation of its own.
  Signature* target() const {
    return reinterpret_cast<Signature*>(address.load(std::memory_order_relaxed));
  }

  Signature* resolver;  ///< Only initialises `address`, since a cast is no constant expression.
  std::atomic<void*> address;
};

static_assert(sizeof(Slot<void()>) == sizeof(void*) && std::atomic<void*>::is_always_lock_free);

}  // namespace cublas_lazy

// Names are pasted and never expanded, since NVIDIA's headers define many of them as macros.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define CUBLAS_LAZY_DECLARE_SLOT(Result, slot, signature, parameters) \
  namespace cublas_lazy {                                             \
  using signature = Result parameters;                                \
  extern CUBLAS_LAZY_HIDDEN Slot<signature> slot;                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
