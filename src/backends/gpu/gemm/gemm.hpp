#pragma once

#include "src/blas/ops/gemm.hpp"
#include "src/blas/ops/handle_state.hpp"

namespace cublas_lazy::builtin {

/// Queues the best plan on the handle's stream. Throws a DriverError.
void queue_gemm(const blas::Gemm& problem, const blas::HandleState& state);

}  // namespace cublas_lazy::builtin
