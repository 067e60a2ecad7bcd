// Which of an input a GEMM fetches into L2 before it starts.
#pragma once

#include "src/backends/gpu/gemm/plan.hpp"
#include "src/backends/gpu/gemm/tensor_map.hpp"

namespace cublas_lazy::builtin {

/// At most about `bytes` of what the first blocks read first.
Prefetch prefetch_of(const StoredBatch& input, const Plan& plan, Index bytes);

}  // namespace cublas_lazy::builtin
