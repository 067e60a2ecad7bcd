// Choosing, steering and waiting for devices.
#include "src/builtin/runtime/calls.hpp"

namespace cublas_lazy::builtin {
namespace {

FORWARD(get_limit, cuCtxGetLimit)
FORWARD(set_limit, cuCtxSetLimit)
FORWARD(get_cache_configuration, cuCtxGetCacheConfig)
FORWARD(set_cache_configuration, cuCtxSetCacheConfig)
FORWARD(priority_range, cuCtxGetStreamPriorityRange)

int count(int* devices) {
  require_output(devices);
  device_handle(0);
  return DRIVER(cuDeviceGetCount, devices);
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
  // It takes no argument, and ignores one.
  return DRIVER(cuCtxSynchronize, 0);
}

int get_flags(unsigned* flags) {
  require_output(flags);
  int is_active = 0;
  const int status =
      DRIVER(cuDevicePrimaryCtxGetState, device_handle(current_device()), flags, &is_active);
  if (status == 0) *flags |= cudaDeviceMapHost;
  return status;
}

int set_flags(unsigned flags) {
  // Host memory can always be mapped, and the driver takes no flag for that.
  const unsigned known = flags & ~unsigned{cudaDeviceMapHost};
  const int device = device_handle(current_device());
  // Only from 11 can a running context's flags be changed.
  const int status = NEWER_DRIVER(cuDevicePrimaryCtxSetFlags_v2, device, known);
  return status == cudaErrorNotSupported ? DRIVER(cuDevicePrimaryCtxSetFlags, device, known)
                                         : status;
}

int bus_id(char* text, int size, int ordinal) {
  return DRIVER(cuDeviceGetPCIBusId, text, size, device_handle(ordinal));
}

int device_on_bus(int* ordinal, const char* text) {
  device_handle(0);
  return DRIVER(cuDeviceGetByPCIBusId, ordinal, text);
}

int can_access_peer(int* answer, int ordinal, int peer) {
  return DRIVER(cuDeviceCanAccessPeer, answer, device_handle(ordinal), device_handle(peer));
}

void* context_of_peer(int ordinal) {
  enter_context();
  return primary_context(device_handle(ordinal));
}

int enable_peer(int peer, unsigned flags) {
  return DRIVER(cuCtxEnablePeerAccess, context_of_peer(peer), flags);
}

int disable_peer(int peer) { return DRIVER(cuCtxDisablePeerAccess, context_of_peer(peer)); }

const char* error_text(cudaError_t error) {
  const char* text = nullptr;
  if (DRIVER(cuGetErrorString, error, &text) == 0) return text;
  return slot_cudaGetErrorName.load()(error);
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
  ADD(cudaDeviceGetLimit, get_limit);
  ADD(cudaDeviceSetLimit, set_limit);
  ADD(cudaDeviceGetCacheConfig, get_cache_configuration);
  ADD(cudaDeviceSetCacheConfig, set_cache_configuration);
  ADD(cudaDeviceGetStreamPriorityRange, priority_range);
  ADD(cudaDeviceGetPCIBusId, bus_id);
  ADD(cudaDeviceGetByPCIBusId, device_on_bus);
  ADD(cudaDeviceCanAccessPeer, can_access_peer);
  ADD(cudaDeviceEnablePeerAccess, enable_peer);
  ADD(cudaDeviceDisablePeerAccess, disable_peer);
  CUBLAS_LAZY_ADD(table, cudaGetErrorString, error_text);
}

}  // namespace cublas_lazy::builtin
