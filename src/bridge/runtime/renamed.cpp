// Functions that another release has under another name, or with one argument fewer.
#include "src/bridge/bridge.hpp"
#include "src/bridge/native.hpp"

namespace cublas_lazy::bridge {
namespace {

template <auto& slot, class... Arguments>
cudaError_t same_as(Arguments... arguments) {
  return slot.target()(arguments...);
}

/// For GPUs without doubles, which no supported release has.
[[maybe_unused]] cudaError_t leave_double(double* /*value*/) { return cudaSuccess; }

template <auto& record>
cudaError_t record_with_flags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  require(flags <= 1, cudaErrorInvalidValue, "the flags are not valid");
  if (flags != 0)
    unsupported(Component::runtime, "an external event node needs CUDA 11.1 or newer");
  return same_as<record>(event, stream);
}

/// The mode says only whether the waiting thread spins.
template <auto& launch>
cudaError_t launch_with_mode(cudaStream_t stream, cudaHostFn_t function, void* data,
                             unsigned /*mode*/) {
  return same_as<launch>(stream, function, data);
}

#if CUDART_VERSION >= 11020
/// What 11.2 and 12 call _v2 has the plain name in 13.
template <class Parameters>
cudaError_t use_semaphores(const cudaExternalSemaphore_t* semaphores, const Parameters* parameters,
                           unsigned count, cudaStream_t stream) {
  constexpr bool signals = std::is_same_v<Parameters, cudaExternalSemaphoreSignalParams>;
  const char* plain =
      signals ? "cudaSignalExternalSemaphoresAsync" : "cudaWaitExternalSemaphoresAsync";
  const char* v2 =
      signals ? "cudaSignalExternalSemaphoresAsync_v2" : "cudaWaitExternalSemaphoresAsync_v2";
  return call_runtime(runtime_major() >= 13 ? plain : v2, semaphores, parameters, count, stream);
}
#endif

}  // namespace

void add_renamed_functions([[maybe_unused]] Implementations& all) {
#if CUDART_VERSION < 13000
  CUBLAS_LAZY_ADD(all.fallbacks, cudaThreadExit, same_as<slot_cudaDeviceReset>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaThreadSynchronize, same_as<slot_cudaDeviceSynchronize>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaThreadGetLimit, same_as<slot_cudaDeviceGetLimit>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaThreadSetLimit, same_as<slot_cudaDeviceSetLimit>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaThreadGetCacheConfig, same_as<slot_cudaDeviceGetCacheConfig>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaThreadSetCacheConfig, same_as<slot_cudaDeviceSetCacheConfig>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaSetDoubleForDevice, leave_double);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaSetDoubleForHost, leave_double);
#endif
#if CUDART_VERSION >= 12080 && CUDART_VERSION < 13000
  CUBLAS_LAZY_ADD(all.fallbacks, cudaEventElapsedTime_v2, same_as<slot_cudaEventElapsedTime>);
#endif
#if CUDART_VERSION >= 13000
  CUBLAS_LAZY_ADD_WITH_TWIN(all.adapters, cudaSignalExternalSemaphoresAsync, use_semaphores);
  CUBLAS_LAZY_ADD_WITH_TWIN(all.adapters, cudaWaitExternalSemaphoresAsync, use_semaphores);
#elif CUDART_VERSION >= 11020
  CUBLAS_LAZY_ADD_WITH_TWIN(all.fallbacks, cudaSignalExternalSemaphoresAsync_v2, use_semaphores);
  CUBLAS_LAZY_ADD_WITH_TWIN(all.fallbacks, cudaWaitExternalSemaphoresAsync_v2, use_semaphores);
#endif
#if CUDART_VERSION >= 11010
  CUBLAS_LAZY_ADD(all.fallbacks, cudaEventRecordWithFlags, record_with_flags<slot_cudaEventRecord>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaEventRecordWithFlags_ptsz,
                  record_with_flags<slot_cudaEventRecord_ptsz>);
#endif
#if CUDART_VERSION >= 13020
  CUBLAS_LAZY_ADD(all.fallbacks, cudaLaunchHostFunc_v2, launch_with_mode<slot_cudaLaunchHostFunc>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaLaunchHostFunc_v2_ptsz,
                  launch_with_mode<slot_cudaLaunchHostFunc_ptsz>);
#endif
}

}  // namespace cublas_lazy::bridge
