// Choosing, steering and waiting for devices.
#include "src/backends/gpu/runtime/calls.hpp"
#include "src/bridge/bridge.hpp"

namespace cublas_lazy::builtin {
namespace {

int count(int* devices) {
  require_output(devices);
  device_handle(0);
  return driver::cuDeviceGetCount(devices);
}

int get_device(int* ordinal) {
  require_output(ordinal);
  *ordinal = current_device();
  return 0;
}

int set_device(int ordinal) {
  use_device(ordinal);
  return 0;
}

int reset() {
  reset_device();
  return 0;
}

int synchronize() {
  enter_context();
  return driver::cuCtxSynchronize();
}

int get_flags(unsigned* flags) {
  require_output(flags);
  int is_active = 0;
  const int status =
      driver::cuCtxGetFlags(flags) == 0
          ? cudaSuccess
          : driver::cuDevicePrimaryCtxGetState(device_handle(current_device()), flags, &is_active);
  if (status == 0) *flags |= cudaDeviceMapHost;
  return status;
}

int set_flags_of(int device, unsigned flags) {
  // Host memory can always be mapped, and the driver takes no flag for that.
  const unsigned known = flags & ~unsigned{cudaDeviceMapHost};
  // Only from 11 can a running context's flags be changed.
  const int status = driver::newer::cuDevicePrimaryCtxSetFlags_v2(device, known);
  return status == cudaErrorNotSupported ? driver::cuDevicePrimaryCtxSetFlags(device, known)
                                         : status;
}

int set_flags(unsigned flags) { return set_flags_of(device_handle(current_device()), flags); }

[[maybe_unused]] int start_device(int ordinal, unsigned device_flags, unsigned flags) {
  const int device = device_handle(ordinal);
  constexpr unsigned has_device_flags = 1;
  const int status = (flags & has_device_flags) != 0 ? set_flags_of(device, device_flags) : 0;
  if (status == 0) primary_context(device);
  return status;
}

// NOLINTNEXTLINE(readability-non-const-parameter): NVIDIA's signature.
int set_valid_devices(int* ordinals, int count) {
  int available = 0;
  start_driver();
  driver::cuDeviceGetCount(&available);
  require(count >= 0 && count <= available && (count == 0 || ordinals != nullptr),
          cudaErrorInvalidValue,
          "the list is null, or its length is not that of some of the devices");
  for (int i = 0; i < count; ++i) device_handle(ordinals[i]);
  set_default_device(count > 0 ? ordinals[0] : 0);
  return 0;
}

int bus_id(char* text, int size, int ordinal) {
  return driver::cuDeviceGetPCIBusId(text, size, device_handle(ordinal));
}

int device_on_bus(int* ordinal, const char* text) {
  device_handle(0);
  return driver::cuDeviceGetByPCIBusId(ordinal, text);
}

int can_access_peer(int* answer, int ordinal, int peer) {
  return driver::cuDeviceCanAccessPeer(answer, device_handle(ordinal), device_handle(peer));
}

driver::CUcontext context_of_peer(int ordinal) {
  enter_context();
  return primary_context(device_handle(ordinal));
}

int enable_peer(int peer, unsigned flags) {
  return driver::cuCtxEnablePeerAccess(context_of_peer(peer), flags);
}

int disable_peer(int peer) { return driver::cuCtxDisablePeerAccess(context_of_peer(peer)); }

const char* error_text(cudaError_t error) {
  const char* text = nullptr;
  if (driver::cuGetErrorString(error, &text) == 0) return text;
  return bridge::text_of_error(error);
}

}  // namespace

void add_device_functions(FunctionTable& table) {
  ADD(cudaGetDeviceCount, count);
  ADD(cudaGetDevice, get_device);
  ADD(cudaSetDevice, set_device);
  ADD(cudaDeviceReset, reset);
  ADD(cudaDeviceSynchronize, synchronize);
  ADD(cudaGetDeviceFlags, get_flags);
  ADD(cudaSetDeviceFlags, set_flags);
  ADD(cudaSetValidDevices, set_valid_devices);
#if CUDART_VERSION >= 12000
  ADD(cudaInitDevice, start_device);
#endif
  ADD(cudaDeviceGetLimit, in_context<driver::cuCtxGetLimit>);
  ADD(cudaDeviceSetLimit, in_context<driver::cuCtxSetLimit>);
  ADD(cudaDeviceGetCacheConfig, in_context<driver::cuCtxGetCacheConfig>);
  ADD(cudaDeviceSetCacheConfig, in_context<driver::cuCtxSetCacheConfig>);
  ADD(cudaDeviceGetStreamPriorityRange, in_context<driver::cuCtxGetStreamPriorityRange>);
  ADD(cudaDeviceGetPCIBusId, bus_id);
  ADD(cudaDeviceGetByPCIBusId, device_on_bus);
  ADD(cudaDeviceCanAccessPeer, can_access_peer);
  ADD(cudaDeviceEnablePeerAccess, enable_peer);
  ADD(cudaDeviceDisablePeerAccess, disable_peer);
  CUBLAS_LAZY_ADD(table, cudaGetErrorString, error_text);
}

}  // namespace cublas_lazy::builtin
