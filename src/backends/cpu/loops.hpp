// The routines beside GEMM, as plain loops. `type` is that of the elements.
#pragma once

#include <library_types.h>

#include "src/blas/ops/problems.hpp"

namespace cublas_lazy::cpu {

void compute(const Combination& problem, cudaDataType type);
void compute(const Gemv& problem, cudaDataType type);
void compute(const Reduction& problem, cudaDataType type);

}  // namespace cublas_lazy::cpu
