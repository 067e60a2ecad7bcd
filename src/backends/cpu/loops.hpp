// The cpu backend's primitives.
#pragma once

#include "src/backends/cpu/system_blas.hpp"
#include "src/blas/ops/epilogue.hpp"

namespace cublas_lazy::cpu {

void matmul(const Product& problem, const SystemBlas& system);
void matmul(const FusedProduct& problem, const SystemBlas& system);

// Plain loops.
void matvec(const Product& problem);
void compute(const RankUpdate& problem);
void compute(const VectorMap& problem);
void compute(const MatrixMap& problem);
void compute(const Reduction& problem);
void compute(const Solve& problem);
void compute(const LuFactorisation& problem);
void compute(const QrFactorisation& problem);
void compute(const RowSwaps& problem);
void compute(const DiagonalCheck& problem);

}  // namespace cublas_lazy::cpu
