// What a backend cannot do in one step is halved, which leaves most of the work to GEMM.
#include "src/blas/algorithms/solve.hpp"

#include <cublas_v2.h>

#include "src/blas/algorithms/halves.hpp"
#include "src/blas/algorithms/multiply.hpp"
#include "src/blas/ops/host_numbers.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::blas {
namespace {

/// c = beta * c - a * b
void subtract_product(const Matrix& a, const Matrix& b, const Scalar& beta, const Matrix& c,
                      Index batch_count, const Queue& queue) {
  multiply({constant(c.type, -1), a, b, beta, c, batch_count}, queue);
}

/// An upper triangle is a lower one from the other end.
Solve with_lower_triangle(Solve problem) {
  if (is_lower(problem.a)) return problem;
  problem.a = reversed(problem.a);
  problem.b = upside_down(problem.b);
  return problem;
}

void solve_unscaled(const Matrix& a, const Matrix& b, Index batch_count, const Queue& queue) {
  solve(Solve{constant(b.type, 1), a, b, batch_count, true}, queue);
}

void swap_rows_if_pivoted(const RowSwaps& problem, const Queue& queue) {
  if (problem.pivots.data != nullptr) backend().swap_rows(problem, queue);
}

void set_to_identity(const Matrix& matrix, Index batch_count, const Queue& queue) {
  Matrix identity = matrix;
  identity.below = identity.above = 0;
  identity.diagonal = Diagonal::unit;
  copy_matrix(identity, matrix, batch_count, queue);
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): each step halves the problem.
void solve(const Solve& problem, const Queue& queue) {
  if (backend().try_solve(with_lower_triangle(problem), queue)) return;
  const auto& [alpha, a, b, batch_count, is_scaled] = problem;
  const auto [earlier, later] = Halves(a);
  solve(Solve{alpha, block_of(a, earlier, earlier), rows_of(b, earlier), batch_count, is_scaled},
        queue);
  subtract_product(block_of(a, later, earlier), rows_of(b, earlier),
                   is_scaled ? constant(b.type, 1) : alpha, rows_of(b, later), batch_count, queue);
  solve(Solve{alpha, block_of(a, later, later), rows_of(b, later), batch_count, true}, queue);
}

void factor(const LuFactorisation& problem, const Queue& queue) {
  if (backend().try_factor(problem, queue)) return;
  const auto& [a, pivots, infos, batch_count] = problem;
  const Index middle = middle_of(a.columns);
  const Range first{0, middle};
  const Range right{middle, a.columns};
  const Range below{middle, a.rows};
  const Pivots later_pivots{pivots.data != nullptr ? pivots.data + middle : nullptr,
                            pivots.batch_step, pivots.first_row + static_cast<int>(middle)};

  factor({columns_of(a, first), pivots, infos, batch_count}, queue);
  swap_rows_if_pivoted({columns_of(a, right), pivots, middle, batch_count}, queue);
  solve_unscaled(lower_triangle(block_of(a, first, first), Diagonal::unit),
                 block_of(a, first, right), batch_count, queue);
  subtract_product(block_of(a, below, first), block_of(a, first, right), constant(a.type, 1),
                   block_of(a, below, right), batch_count, queue);
  factor({block_of(a, below, right), later_pivots, infos, batch_count}, queue);
  swap_rows_if_pivoted({block_of(a, below, first), later_pivots, a.columns - middle, batch_count},
                       queue);
}
// NOLINTEND(misc-no-recursion)

void solve(const LuSolve& problem, const Queue& queue) {
  if (backend().try_solve_lu(problem, queue)) return;
  const auto& [factors, b, pivots, batch_count, is_transposed, infos] = problem;
  if (infos != nullptr) {
    backend().check_diagonal({factors, infos, batch_count}, queue);
    set_to_identity(b, batch_count, queue);
  }
  const RowSwaps swaps{b, pivots, b.rows, batch_count, is_transposed};
  if (!is_transposed) swap_rows_if_pivoted(swaps, queue);
  solve_unscaled(lower_triangle(factors, is_transposed ? Diagonal::stored : Diagonal::unit), b,
                 batch_count, queue);
  solve_unscaled(upper_triangle(factors, is_transposed ? Diagonal::unit : Diagonal::stored), b,
                 batch_count, queue);
  if (is_transposed) swap_rows_if_pivoted(swaps, queue);
}

void invert(const Inversion& problem, const Queue& queue) {
  if (backend().try_invert(problem, queue)) return;
  const Index order = problem.a.rows;
  const Index count = problem.batch_count;
  const Index factor_bytes = count * order * order * size_of(problem.a.type);
  const auto work = [&](char* scratch, const Queue& meanwhile) {
    const Matrix factors = dense(scratch, problem.a.type, order, order, order);
    const Pivots pivots{reinterpret_cast<int*>(scratch + factor_bytes), order, 0};
    copy_matrix(problem.a, factors, count, meanwhile);
    factor({factors, pivots, nullptr, count}, meanwhile);
    solve(LuSolve{factors, problem.inverse, pivots, count, false, problem.infos}, meanwhile);
  };
  require(backend().with_scratch(factor_bytes + count * order * Index{sizeof(int)}, queue, work),
          CUBLAS_STATUS_ALLOC_FAILED, "no memory is left for the factors");
}

void solve_least_squares(const QrFactorisation& problem, const Queue& queue) {
  const Range top{0, problem.a.columns};
  backend().factor(problem, queue);
  if (stores_nothing(problem.b)) return;
  solve_unscaled(upper_triangle(rows_of(problem.a, top), Diagonal::stored), rows_of(problem.b, top),
                 problem.batch_count, queue);
}

}  // namespace cublas_lazy::blas
