#include "src/blas/api/handle.hpp"

#include <memory>

#include "src/blas/api/api.hpp"
#include "src/blas/ops/backend.hpp"
#include "src/core/call_log.hpp"
#include "src/core/handle_registry.hpp"
#include "src/core/lt_log.hpp"

namespace cublas_lazy::blas {
namespace {

using Handles = HandleRegistry<cublasHandle_t, HandleState>;

constexpr const char* not_ours =
    "the handle is null, destroyed, or was made by another library or backend";
Handles cpu_handles("cpu handles", CUBLAS_STATUS_NOT_INITIALIZED, not_ours);
Handles gpu_handles("gpu handles", CUBLAS_STATUS_NOT_INITIALIZED, not_ours);

std::atomic<const ForeignHandles*> foreign_handles_in_use{nullptr};

Handles& handles() { return backend().is_on_host() ? cpu_handles : gpu_handles; }

cublasStatus_t create(cublasHandle_t* handle) {
  require_blas_output(handle);
  configure_call_log_from_environment();
  configure_lt_log_from_environment();
  HandleState state;
  state.context = backend().open_handle();
  *handle = handles().create(state);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t destroy(cublasHandle_t handle) {
  backend().close_handle(handles().destroy(handle).context);
  return CUBLAS_STATUS_SUCCESS;
}

/// Libraries make these as they need them, even during a capture, so one reserves nothing.
cublasStatus_t create_for_lt(cublasLtHandle_t* handle) {
  require_blas_output(handle);
  configure_lt_log_from_environment();
  *handle = reinterpret_cast<cublasLtHandle_t>(handles().create({}));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t destroy_for_lt(cublasLtHandle_t handle) {
  require(handle != nullptr, CUBLAS_STATUS_INVALID_VALUE, "the handle is null");
  return destroy(reinterpret_cast<cublasHandle_t>(handle));
}

bool is_valid(cublasPointerMode_t mode) {
  return mode == CUBLAS_POINTER_MODE_HOST || mode == CUBLAS_POINTER_MODE_DEVICE;
}

bool is_valid(cublasAtomicsMode_t mode) {
  return mode == CUBLAS_ATOMICS_NOT_ALLOWED || mode == CUBLAS_ATOMICS_ALLOWED;
}

bool is_valid(cublasMath_t mode) {
  // The emulation modes (4 and 8) combine with the others, and old headers have no name for them.
  constexpr unsigned known_bits = 0x1f;
  return (static_cast<unsigned>(mode) & ~known_bits) == 0;
}

template <auto member, class Value>
cublasStatus_t set(cublasHandle_t handle, Value value) {
  handles().update(handle, [&](HandleState& state) {
    require(is_valid(value), CUBLAS_STATUS_INVALID_VALUE, "the mode is not known");
    state.*member = value;
  });
  return CUBLAS_STATUS_SUCCESS;
}

template <auto member, class Value>
cublasStatus_t get(cublasHandle_t handle, Value* value) {
  const HandleState state = handles().get(handle);
  require_blas_output(value);
  *value = state.*member;
  return CUBLAS_STATUS_SUCCESS;
}

/// As with cuBLAS, this ends the use of the caller's workspace.
cublasStatus_t set_stream(cublasHandle_t handle, cudaStream_t stream) {
  handles().update(handle, [&](HandleState& state) {
    state.stream = stream;
    state.workspace.reset();
  });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_workspace(cublasHandle_t handle, void* workspace, size_t bytes) {
  constexpr size_t alignment = 256;
  if (workspace == nullptr || std::align(alignment, 0, workspace, bytes) == nullptr) bytes = 0;
  handles().update(handle, [&](HandleState& state) {
    state.workspace = Workspace{workspace, bytes, bytes > 0};
  });
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

void use_foreign_handles(const ForeignHandles& foreign) { foreign_handles_in_use = &foreign; }

const ForeignHandles* foreign_handles() { return foreign_handles_in_use; }

HandleState state_of(cublasHandle_t handle) {
  const ForeignHandles* foreign = foreign_handles();
  return foreign != nullptr ? foreign->state_of(handle) : handles().get(handle);
}

void add_handle_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasCreate_v2, create);
  CUBLAS_LAZY_ADD(table, cublasDestroy_v2, destroy);
  CUBLAS_LAZY_ADD(table, cublasLtCreate, create_for_lt);
  CUBLAS_LAZY_ADD(table, cublasLtDestroy, destroy_for_lt);
  CUBLAS_LAZY_ADD(table, cublasSetStream_v2, set_stream);
  CUBLAS_LAZY_ADD(table, cublasGetStream_v2, get<&HandleState::stream>);
  CUBLAS_LAZY_ADD(table, cublasSetPointerMode_v2, set<&HandleState::pointer_mode>);
  CUBLAS_LAZY_ADD(table, cublasGetPointerMode_v2, get<&HandleState::pointer_mode>);
  CUBLAS_LAZY_ADD(table, cublasSetAtomicsMode, set<&HandleState::atomics_mode>);
  CUBLAS_LAZY_ADD(table, cublasGetAtomicsMode, get<&HandleState::atomics_mode>);
  CUBLAS_LAZY_ADD(table, cublasSetMathMode, set<&HandleState::math_mode>);
  CUBLAS_LAZY_ADD(table, cublasGetMathMode, get<&HandleState::math_mode>);
  CUBLAS_LAZY_ADD(table, cublasSetWorkspace_v2, set_workspace);
}

}  // namespace cublas_lazy::blas
