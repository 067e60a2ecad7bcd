// Xt's handles. The routines use the first selected device, and never a CPU routine.
#include <algorithm>

#include "loader/base/text.hpp"
#include "src/blas/api/api.hpp"
#include "src/blas/api/handle.hpp"
#include "src/blas/ops/backend.hpp"
#include "src/core/handle_registry.hpp"

namespace cublas_lazy::blas {
namespace xt {
namespace {

struct State {
  std::optional<int> device;
  int block_side = 1024;
  cublasXtPinnedMemMode_t pinning = CUBLASXT_PINNING_DISABLED;
};

using Handles = HandleRegistry<cublasXtHandle_t, State>;

constexpr const char* not_ours =
    "the Xt handle is null, destroyed, or was made by another library or backend";
Handles cpu_handles("cpu Xt handles", CUBLAS_STATUS_NOT_INITIALIZED, not_ours);
Handles gpu_handles("gpu Xt handles", CUBLAS_STATUS_NOT_INITIALIZED, not_ours);

Handles& handles() { return backend().is_on_host() ? cpu_handles : gpu_handles; }

void check_devices(int count, const int* devices) {
  require(count > 0 && devices != nullptr, CUBLAS_STATUS_INVALID_VALUE, "no device is named");
  for (const int* device = devices; device != devices + count; ++device) {
    if (*device < 0 || *device >= backend().device_count())
      reject(CUBLAS_STATUS_INVALID_VALUE, "no device has this number", concat(*device));
  }
}

cublasStatus_t create(cublasXtHandle_t* handle) {
  require_blas_output(handle);
  *handle = handles().create({});
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t destroy(cublasXtHandle_t handle) {
  handles().destroy(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t select_devices(cublasXtHandle_t handle, int count, int* devices) {
  handles().get(handle);
  check_devices(count, devices);
  handles().update(handle, [&](State& state) {
    require(!state.device, CUBLAS_STATUS_INVALID_VALUE, "devices have been selected already");
    state.device = devices[0];
  });
  return CUBLAS_STATUS_SUCCESS;
}

/// No card that we support has two GPUs that Xt would treat as one board.
cublasStatus_t count_boards(int count, int* devices, int* boards) {
  require_blas_output(boards);
  if (count != 0) check_devices(count, devices);
  *boards = count;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t most_boards(int* boards) {
  require_blas_output(boards);
  constexpr int as_in_cublas = 1024;
  *boards = as_in_cublas;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_block_side(cublasXtHandle_t handle, int side) {
  handles().update(handle, [&](State& state) {
    require(side > 0, CUBLAS_STATUS_INVALID_VALUE, "the block dimension is not positive");
    state.block_side = side;
  });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_pinning(cublasXtHandle_t handle, cublasXtPinnedMemMode_t mode) {
  handles().update(handle, [&](State& state) {
    require(mode == CUBLASXT_PINNING_DISABLED || mode == CUBLASXT_PINNING_ENABLED,
            CUBLAS_STATUS_INVALID_VALUE, "the mode is not known");
    state.pinning = mode;
  });
  return CUBLAS_STATUS_SUCCESS;
}

template <auto member, class Value>
cublasStatus_t get(cublasXtHandle_t handle, Value* value) {
  const State state = handles().get(handle);
  require_blas_output(value);
  *value = state.*member;
  return CUBLAS_STATUS_SUCCESS;
}

/// A share for the CPU changes who computes, and not what.
template <class Value>
cublasStatus_t set_cpu_share(cublasXtHandle_t handle, cublasXtBlasOp_t routine,
                             cublasXtOpType_t type, Value /*routine_or_ratio*/) {
  handles().get(handle);
  require(static_cast<unsigned>(routine) < CUBLASXT_ROUTINE_MAX &&
              static_cast<unsigned>(type) <= CUBLASXT_DOUBLECOMPLEX,
          CUBLAS_STATUS_INVALID_VALUE, "the routine or the type is not known");
  require(routine == CUBLASXT_GEMM, CUBLAS_STATUS_NOT_SUPPORTED,
          "as in cuBLAS, only GEMM can be shared with the CPU");
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace
}  // namespace xt

Tiling tiling_of(cublasXtHandle_t handle) {
  if (const ForeignHandles* foreign = foreign_handles()) return foreign->tiling_of(handle);
  const xt::State state = xt::handles().get(handle);
  if (!state.device)
    reject(CUBLAS_STATUS_NOT_INITIALIZED, "cublasXtDeviceSelect has not been called");
  return {*state.device, state.block_side};
}

void add_xt_handle_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasXtCreate, xt::create);
  CUBLAS_LAZY_ADD(table, cublasXtDestroy, xt::destroy);
  CUBLAS_LAZY_ADD(table, cublasXtDeviceSelect, xt::select_devices);
  CUBLAS_LAZY_ADD(table, cublasXtGetNumBoards, xt::count_boards);
  CUBLAS_LAZY_ADD(table, cublasXtMaxBoards, xt::most_boards);
  CUBLAS_LAZY_ADD(table, cublasXtSetBlockDim, xt::set_block_side);
  CUBLAS_LAZY_ADD(table, cublasXtGetBlockDim, xt::get<&xt::State::block_side>);
  CUBLAS_LAZY_ADD(table, cublasXtSetPinningMemMode, xt::set_pinning);
  CUBLAS_LAZY_ADD(table, cublasXtGetPinningMemMode, xt::get<&xt::State::pinning>);
  CUBLAS_LAZY_ADD(table, cublasXtSetCpuRoutine, xt::set_cpu_share);
  CUBLAS_LAZY_ADD(table, cublasXtSetCpuRatio, xt::set_cpu_share);
}

}  // namespace cublas_lazy::blas
