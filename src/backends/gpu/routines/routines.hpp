// Queues the primitives beside GEMM, as blas::Backend describes them. All throw a DriverError.
#pragma once

#include "src/blas/ops/problems.hpp"
#include "src/blas/ops/queue.hpp"

namespace cublas_lazy::builtin {

void queue_map(const VectorMap& problem, const blas::Queue& queue);
void queue_rotation(const RotationSetup& problem, const blas::Queue& queue);
void queue_reduction(const Reduction& problem, bool is_for_host, const blas::Queue& queue);

void queue_matvec(const Product& problem, const blas::Queue& queue);
bool queue_symmetric_matvec(const Product& problem, const blas::Queue& queue);
void queue_map(const MatrixMap& problem, const blas::Queue& queue);
void queue_update(const RankUpdate& problem, const blas::Queue& queue);

bool queue_solve(const Solve& problem, const blas::Queue& queue);
bool queue_solve(const LuSolve& problem, const blas::Queue& queue);

bool queue_lu(const LuFactorisation& problem, const blas::Queue& queue);
bool queue_inversion(const Inversion& problem, const blas::Queue& queue);
void queue_qr(const QrFactorisation& problem, const blas::Queue& queue);
void queue_swaps(const RowSwaps& problem, const blas::Queue& queue);
void queue_check(const DiagonalCheck& problem, const blas::Queue& queue);

}  // namespace cublas_lazy::builtin
