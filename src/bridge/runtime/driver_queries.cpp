// Questions that the runtime only passes on to the driver, so that we can ask it ourselves.
#include "src/bridge/bridge.hpp"
#include "src/bridge/native.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy::bridge {
namespace {

void require_success(int status) {
  // The driver's codes are the runtime's.
  require(status == 0, status, "the driver refused it");
}

template <bool is_per_thread>
unsigned long long stream_flags(unsigned long long flags) {
  constexpr unsigned long long per_thread_default_stream = 2;
  return is_per_thread && flags == 0 ? per_thread_default_stream : flags;
}

/// From 12 an unknown symbol is no error: it gives null, and the reason in `outcome`.
template <bool is_per_thread, class Outcome>
cudaError_t entry_point_of_version(const char* symbol, void** address, unsigned version,
                                   unsigned long long flags, Outcome* outcome) {
  require(symbol != nullptr && address != nullptr, cudaErrorInvalidValue, "a pointer is null");
  if (driver::newer::cuGetProcAddress.address() == nullptr) {
    unsupported(Component::runtime, "it needs a driver for CUDA 11.3 or newer");
  }
  // An older major's driver would hand out functions with other signatures.
  const Version installed = chooser().current().facts.driver.cuda;
  if (installed.major < from_cuda_number(static_cast<int>(version)).major) {
    unsupported(Component::runtime,
                "the driver is older than the CUDA whose functions are asked for");
  }
  const int asked = std::min(static_cast<int>(version), to_cuda_number(installed));
  void* found = nullptr;
  auto reason = driver::CU_GET_PROC_ADDRESS_SUCCESS;
  flags = stream_flags<is_per_thread>(flags);
  int status = installed.major >= 12
                   ? driver::newer::cuGetProcAddress_v2(symbol, &found, asked, flags, &reason)
                   : driver::newer::cuGetProcAddress(symbol, &found, asked, flags);
  if (status == cudaErrorSymbolNotFound) {
    status = 0;
    reason = std::max(reason, driver::CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  }
  require_success(status);
  *address = found;
  if (outcome != nullptr) *outcome = static_cast<Outcome>(reason);
  return cudaSuccess;
}

// The signatures must be those of the caller's headers, and not those of the loaded runtime.
#if CUDART_VERSION >= 12000
template <bool is_per_thread>
cudaError_t entry_point(const char* symbol, void** address, unsigned long long flags,
                        cudaDriverEntryPointQueryResult* outcome) {
  return entry_point_of_version<is_per_thread>(symbol, address, CUDART_VERSION, flags, outcome);
}
#else
template <bool is_per_thread>
cudaError_t entry_point(const char* symbol, void** address, unsigned long long flags) {
  int outcome = 0;
  entry_point_of_version<is_per_thread>(symbol, address, CUDART_VERSION, flags, &outcome);
  return outcome == 0 ? cudaSuccess : failure<cudaError_t>(cudaErrorSymbolNotFound);
}
#endif

[[maybe_unused]] cudaError_t device_of_stream(cudaStream_t stream, int* device) {
  require_output(device);
  const StreamContext context(stream);
  return slot_cudaGetDevice.target()(device);
}

}  // namespace

void add_driver_queries([[maybe_unused]] Implementations& all) {
#if CUDART_VERSION >= 11030
  for (FunctionTable* table : {&all.adapters, &all.fallbacks, &all.builtin}) {
    CUBLAS_LAZY_ADD(*table, cudaGetDriverEntryPoint, entry_point<false>);
    CUBLAS_LAZY_ADD(*table, cudaGetDriverEntryPoint_ptsz, entry_point<true>);
  }
#endif
#if CUDART_VERSION >= 12050
  for (FunctionTable* table : {&all.fallbacks, &all.builtin}) {
    CUBLAS_LAZY_ADD(*table, cudaGetDriverEntryPointByVersion, entry_point_of_version<false>);
    CUBLAS_LAZY_ADD(*table, cudaGetDriverEntryPointByVersion_ptsz, entry_point_of_version<true>);
  }
#endif
#if CUDART_VERSION >= 12080
  CUBLAS_LAZY_ADD_WITH_TWIN(all.fallbacks, cudaStreamGetDevice, device_of_stream);
  CUBLAS_LAZY_ADD_WITH_TWIN(all.builtin, cudaStreamGetDevice, device_of_stream);
#endif
}

}  // namespace cublas_lazy::bridge
