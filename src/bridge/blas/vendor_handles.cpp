// Lets our kernels compute single functions on the handles of NVIDIA's cuBLAS.
#include "src/blas/api/handle.hpp"
#include "src/blas/ops/backend.hpp"
#include "src/bridge/blas/handle_state.hpp"
#include "src/bridge/blas/remembered.hpp"
#include "src/bridge/bridge.hpp"

namespace cublas_lazy::bridge {
namespace {

blas::HandleState state_of_vendor_handle(cublasHandle_t handle) {
  blas::HandleState state;
  state.stream = stream_of(handle);
  if (has_device_scalars(handle)) state.pointer_mode = CUBLAS_POINTER_MODE_DEVICE;
  check(through(slot_cublasGetMathMode, handle, &state.math_mode));
  return state;
}

// cuBLAS has no getter for Xt's device or for the legacy stream, so their setters are watched.

blas::Tiling tiling_of_vendor_handle(cublasXtHandle_t handle) {
  const std::optional<uint64_t> device = recall(handle, xt_device);
  if (!device) reject(CUBLAS_STATUS_NOT_INITIALIZED, "cublasXtDeviceSelect has not been called");
  int side = 0;
  check(through(slot_cublasXtGetBlockDim, handle, &side));
  return {static_cast<int>(*device), side};
}

cublasStatus_t select_xt_devices(cublasXtHandle_t handle, int count, int* devices) {
  const cublasStatus_t status = call_cublas("cublasXtDeviceSelect", handle, count, devices);
  if (status == CUBLAS_STATUS_SUCCESS && count > 0 && devices != nullptr)
    remember(handle, xt_device, static_cast<uint64_t>(*devices));
  return status;
}

blas::HandleState state_of_hidden_vendor_handle() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<cudaStream_t>(recall(nullptr, legacy_stream).value_or(0))};
}

cublasStatus_t set_legacy_stream(cudaStream_t stream) {
  const cublasStatus_t status = call_cublas("cublasSetKernelStream", stream);
  if (status == CUBLAS_STATUS_SUCCESS)
    remember(nullptr, legacy_stream, reinterpret_cast<uintptr_t>(stream));
  return status;
}

cublasStatus_t shut_down_legacy() {
  remember(nullptr, legacy_stream, 0);
  return call_cublas("cublasShutdown");
}

/// Frees the scratch that our kernels took, as for a handle of our own.
cublasStatus_t destroy_vendor_handle(cublasHandle_t handle) {
  const cublasStatus_t status = call_cublas("cublasDestroy_v2", handle);
  if (status == CUBLAS_STATUS_SUCCESS && blas::foreign_handles() != nullptr)
    blas::backend().close_handle(0);
  return status;
}

constexpr blas::ForeignHandles vendor_handles{state_of_vendor_handle, tiling_of_vendor_handle,
                                              state_of_hidden_vendor_handle};

}  // namespace

void use_vendor_handles() { blas::use_foreign_handles(vendor_handles); }

void add_handle_watchers(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasXtDeviceSelect, select_xt_devices);
  CUBLAS_LAZY_ADD(table, cublasSetKernelStream, set_legacy_stream);
  CUBLAS_LAZY_ADD(table, cublasShutdown, shut_down_legacy);
  CUBLAS_LAZY_ADD(table, cublasDestroy_v2, destroy_vendor_handle);
}

}  // namespace cublas_lazy::bridge
