#pragma once

#include "src/blas/ops/handle_state.hpp"

namespace cublas_lazy::blas {

/// Rejects a handle that we did not make.
HandleState state_of(cublasHandle_t handle);

}  // namespace cublas_lazy::blas
