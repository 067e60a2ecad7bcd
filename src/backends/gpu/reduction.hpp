// dot, nrm2, asum, iamax and iamin.
#pragma once

#include "src/blas/ops/engine.hpp"

namespace cublas_lazy::builtin {

/// Throws a DriverError.
void queue_reduction(const Reduction& problem, cudaDataType type, const blas::HandleState& state);

}  // namespace cublas_lazy::builtin
