#pragma once

#include "src/blas/ops/problems.hpp"
#include "src/blas/ops/queue.hpp"

namespace cublas_lazy::builtin {

/// Queues the best plan on its stream. Throws a DriverError.
void queue_gemm(const Product& problem, const blas::Queue& queue);

}  // namespace cublas_lazy::builtin
