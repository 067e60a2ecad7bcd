// The three kinds of handle: that of cuBLAS and Lt, Xt's, and the hidden one of the legacy API.
#pragma once

#include <cublasXt.h>
#include <cublas_v2.h>

#include <cstdint>

#include "src/blas/algorithms/tiled.hpp"
#include "src/blas/ops/queue.hpp"

namespace cublas_lazy::blas {

struct HandleState {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  std::optional<Workspace> workspace = std::nullopt;  ///< The caller's own.
  uint64_t context = 0;  ///< The backend's number for where it was made.
};

/// Rejects a handle that is not valid.
HandleState state_of(cublasHandle_t handle);
Tiling tiling_of(cublasXtHandle_t handle);
HandleState legacy_state();

/// Where our kernels stand in for single functions of NVIDIA's cuBLAS, the handles are its own.
struct ForeignHandles {
  HandleState (*state_of)(cublasHandle_t);
  Tiling (*tiling_of)(cublasXtHandle_t);
  HandleState (*legacy_state)();
};

void use_foreign_handles(const ForeignHandles& handles);
/// Null while the handles are ours.
const ForeignHandles* foreign_handles();

}  // namespace cublas_lazy::blas
