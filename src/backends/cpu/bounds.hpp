// On a GPU an overrun is a fault. Here it would corrupt the program's heap.
#pragma once

#include "src/blas/ops/operands.hpp"

namespace cublas_lazy::cpu {

/// Rejects an operand that is null, or leaves the allocation of ours that it starts in.
void check_bounds(const char* name, const Matrix& operand, Index batch_count);

}  // namespace cublas_lazy::cpu
