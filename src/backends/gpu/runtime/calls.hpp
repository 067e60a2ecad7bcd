// How the builtin runtime's functions are written: each gives a status of the driver's, or throws.
#pragma once

#include "src/backends/gpu/launch/context.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/runtime/runtime.hpp"

namespace cublas_lazy::builtin {

/// Turns that into what the runtime returns and keeps as the last error.
template <class Signature>
struct RuntimeCall;

template <class... Arguments>
struct RuntimeCall<cudaError_t(Arguments...)> {
  template <int (*implementation)(Arguments...)>
  static cudaError_t call(Arguments... arguments) {
    try {
      const int status = implementation(arguments...);
      // A query's "not yet" is no error.
      const bool is_error = status != cudaSuccess && status != cudaErrorNotReady;
      return is_error ? failure<cudaError_t>(status) : static_cast<cudaError_t>(status);
    } catch (const DriverError& error) {
      // Static destructors meet this all the time, and NVIDIA's runtime says nothing either.
      if (error.status == cudaErrorCudartUnloading) return failure<cudaError_t>(error.status);
      reject(error.status, error.what, error.details);
    }
  }
};

/// For a function that is the driver's, with the same arguments, in the current context.
template <auto& call, class... Arguments>
int in_context(Arguments... arguments) {
  enter_context();
  return call(arguments...);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are template arguments.
#define ADD(name, ...) \
  table.add<signature_##name, RuntimeCall<signature_##name>::call<__VA_ARGS__>>(#name)

#define ADD_TWIN(name, ...)                                                                       \
  table.add<signature_##name,                                                                     \
            PerThread<signature_##name, RuntimeCall<signature_##name>::call<__VA_ARGS__>>::call>( \
      #name)

#define ADD_WITH_TWIN(name, ...) \
  ADD(name, __VA_ARGS__);        \
  ADD_TWIN(name##_ptsz, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cublas_lazy::builtin
