// Launches with attributes, for the bridge and for the builtin runtime.
#pragma once

#include "src/core/errors.hpp"

#if CUDART_VERSION >= 11080
namespace cublas_lazy::bridge {

/// The caller's configuration, with the default stream that its entry point means.
template <bool is_per_thread>
cudaLaunchConfig_t launch_from(const cudaLaunchConfig_t* given) {
  if (given == nullptr || (given->numAttrs != 0 && given->attrs == nullptr))
    reject(cudaErrorInvalidValue, "the configuration or its attributes are null");
  cudaLaunchConfig_t launch = *given;
  if (is_per_thread && launch.stream == nullptr) launch.stream = cudaStreamPerThread;
  return launch;
}

/// Through the calls that take no attributes. Rejects those that they cannot express.
cudaError_t launch_plainly(const cudaLaunchConfig_t& launch, const void* kernel, void** arguments);

}  // namespace cublas_lazy::bridge
#endif
