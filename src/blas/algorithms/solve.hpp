// Triangular solves, and LAPACK's routines on top of them.
#pragma once

#include "src/blas/ops/backend.hpp"

namespace cublas_lazy::blas {

/// Band and packed storage take a single column.
void solve(const Solve& problem, const Queue& queue);

void factor(const LuFactorisation& problem, const Queue& queue);
void solve(const LuSolve& problem, const Queue& queue);
void invert(const Inversion& problem, const Queue& queue);

/// Leaves the solution in the first rows of b.
void solve_least_squares(const QrFactorisation& problem, const Queue& queue);

}  // namespace cublas_lazy::blas
