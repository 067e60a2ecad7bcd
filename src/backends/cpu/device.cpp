// The one device. Its capability is 0.0, so that no program takes it for a GPU that runs kernels.
#include <string_view>

#include "loader/os/shared.hpp"
#include "src/backends/cpu/cpu.hpp"

namespace cublas_lazy::cpu {
namespace {

Shared<std::atomic<unsigned>> device_flags("cpu device flags");

cudaDeviceProp properties() {
  cudaDeviceProp device{};
  std::string_view("CPU (cublas_lazy)").copy(device.name, sizeof device.name - 1);
  device.totalGlobalMem = os::host_memory().total;
  device.multiProcessorCount = os::processor_count();
  device.warpSize = 1;
  device.integrated = 1;
  device.canMapHostMemory = 1;
  device.unifiedAddressing = 1;
  device.managedMemory = 1;
  return device;
}

cudaError_t get_properties(cudaDeviceProp* output, int device) {
  check_device(device);
  return give(output, properties());
}

cudaError_t get_attribute(int* value, cudaDeviceAttr attribute, int device) {
  constexpr std::pair<cudaDeviceAttr, int cudaDeviceProp::*> fields[] = {
      {cudaDevAttrComputeCapabilityMajor, &cudaDeviceProp::major},
      {cudaDevAttrComputeCapabilityMinor, &cudaDeviceProp::minor},
      {cudaDevAttrMultiProcessorCount, &cudaDeviceProp::multiProcessorCount},
      {cudaDevAttrWarpSize, &cudaDeviceProp::warpSize},
      {cudaDevAttrIntegrated, &cudaDeviceProp::integrated},
      {cudaDevAttrCanMapHostMemory, &cudaDeviceProp::canMapHostMemory},
      {cudaDevAttrUnifiedAddressing, &cudaDeviceProp::unifiedAddressing},
      {cudaDevAttrManagedMemory, &cudaDeviceProp::managedMemory}};
  check_device(device);
  for (const auto& [known, field] : fields) {
    if (known == attribute) return give(value, properties().*field);
  }
  reject(cudaErrorNotSupported, "the attribute has no meaning on the cpu backend",
         std::to_string(static_cast<int>(attribute)));
}

cudaError_t get_count(int* count) { return give(count, 1); }

cudaError_t get_device(int* device) { return give(device, 0); }

cudaError_t set_device(int device) {
  check_device(device);
  return cudaSuccess;
}

cudaError_t get_flags(unsigned* flags) { return give(flags, device_flags.get().load()); }

cudaError_t set_flags(unsigned flags) {
  require((flags & ~static_cast<unsigned>(cudaDeviceMask)) == 0, cudaErrorInvalidValue,
          "the flags are not known");
  device_flags.get() = flags;
  return cudaSuccess;
}

/// No work is ever pending. A reset leaves allocations to the end of the process.
cudaError_t synchronize() { return cudaSuccess; }

}  // namespace

void check_device(int device) {
  if (device != 0)
    reject(cudaErrorInvalidDevice, "the cpu backend has only device 0", std::to_string(device));
}

void add_device_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cudaGetDeviceCount, get_count);
  CUBLAS_LAZY_ADD(table, cudaGetDevice, get_device);
  CUBLAS_LAZY_ADD(table, cudaSetDevice, set_device);
  CUBLAS_LAZY_ADD(table, cudaGetDeviceFlags, get_flags);
  CUBLAS_LAZY_ADD(table, cudaSetDeviceFlags, set_flags);
  CUBLAS_LAZY_ADD(table, cudaDeviceGetAttribute, get_attribute);
  CUBLAS_LAZY_ADD(table, cudaDeviceSynchronize, synchronize);
  CUBLAS_LAZY_ADD(table, cudaDeviceReset, synchronize);
#if CUDART_VERSION / 1000 == 12
  CUBLAS_LAZY_ADD(table, cudaGetDeviceProperties_v2, get_properties);
#else
  CUBLAS_LAZY_ADD(table, cudaGetDeviceProperties, get_properties);
#endif
#if CUDART_VERSION < 13000
  CUBLAS_LAZY_ADD(table, cudaThreadSynchronize, synchronize);
  CUBLAS_LAZY_ADD(table, cudaThreadExit, synchronize);
#endif
}

}  // namespace cublas_lazy::cpu
