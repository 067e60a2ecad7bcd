// dot, nrm2, asum, iamax and iamin, and the device memory for their partial results.
#pragma once

#include "src/blas/ops/engine.hpp"

namespace cublas_lazy::builtin {

/// Throws a DriverError.
void queue_reduction(const Reduction& problem, cudaDataType type, cublasHandle_t handle,
                     const blas::HandleState& state);

/// Frees what the handle's reductions have allocated.
void release_scratch(cublasHandle_t handle);

}  // namespace cublas_lazy::builtin
