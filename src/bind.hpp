// Finds the implementation of a function on its first call.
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

/// NVIDIA's function, if its library is open and serves it; else null. Chooses nothing.
void* native_address(const char* name);

}  // namespace cublas_lazy
