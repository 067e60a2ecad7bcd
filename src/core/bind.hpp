// Finds the implementation of a function on its first call. Defined in src/dispatch, which knows
// every implementation.
#pragma once

namespace cublas_lazy {

struct Binding {
  void* address = nullptr;  ///< Null if the call is refused.
  bool is_lasting = false;  ///< False while a later choice could change it.
};

/// Makes the choice if need be. A refusal has been logged and recorded when this returns.
Binding bind(const char* name) noexcept;

/// The status for the call that this thread's last bind() refused.
int refusal_status() noexcept;

}  // namespace cublas_lazy
