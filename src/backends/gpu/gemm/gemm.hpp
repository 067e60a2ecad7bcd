#pragma once

#include "src/blas/ops/lt_backend.hpp"

namespace cublas_lazy::builtin {

/// Queues the best plan, of that algorithm if it suits. Throws a DriverError.
void queue_gemm(const FusedProduct& problem, const std::optional<blas::Algorithm>& algorithm,
                const blas::Queue& queue);

/// For a triangular or symmetric a. Queues nothing, and gives false, if no kernel takes it.
bool queue_structured_gemm(const Product& problem, const blas::Queue& queue);

}  // namespace cublas_lazy::builtin
