// Triangular and LU solves of an order of at most 32. Each lane of a team holds a row in registers.
#pragma once

#include "src/backends/gpu/device/common/lanes.hpp"
#include "src/backends/gpu/device/common/matrix.hpp"

namespace cublas_lazy::builtin {

/// The right side as a solve starts from it.
template <class Number>
DEVICE Number scaled_side(const Solve& problem, Number alpha, Number element) {
  return problem.is_scaled || equals(alpha, 1) ? element : alpha * element;
}

template <class Config>
struct SmallSolve {
  using Number = typename Config::Input;
  static constexpr int width = Config::tile_n;
  static constexpr int threads = small_solve_threads;

  DEVICE static int lane() { return thread_index() % width; }

  /// `inverse` is that of this row's diagonal element.
  template <bool is_forward>
  DEVICE static Number substitute(const Number (&row)[width], Number inverse, int order, Number x) {
#pragma unroll
    for (int step = 0; step < width - 1; ++step) {
      const int j = is_forward ? step : width - 1 - step;
      const Number solved = shuffle<width>(inverse * x, j);
      if (is_forward ? lane() > j : lane() < j && j < order) x = plus_product(x, -row[j], solved);
    }
    return inverse * x;
  }

  KERNEL(threads, 3) void run(const SmallSolveArguments arguments) {
    const Solve& problem = arguments.problem;
    const auto order = static_cast<int>(problem.a.rows);
    const Index team = (ptx::block_index() * threads + thread_index()) / width;
    const Index any_batch = team / arguments.teams_per_matrix;
    const Index first_column =
        (team - any_batch * arguments.teams_per_matrix) * arguments.columns_per_team;
    const Index batch = minimum(any_batch, problem.batch_count - 1);
    const bool has_row = any_batch == batch && lane() < order;
    const auto alpha = value_of<Number>(problem.alpha);

    Number row[width];
    Strip<Number, width>(problem.a, batch, lane(), 0, 1).fetch(row);
#pragma unroll
    for (Number& element : row) element = conjugated_if(problem.a.is_conjugated, element);
    const Number diagonal =
        has_row ? diagonal_element<Number>(problem.a, batch, lane()) : from_real<Number>(1);
    // Of two factors, the lower has the unit diagonal until they are transposed.
    const bool is_transposed = arguments.is_transposed;
    Number lower_inverse = reciprocal(diagonal);
    Number upper_inverse = from_real<Number>(1);
    if (arguments.has_both_factors && !is_transposed) {
      upper_inverse = lower_inverse;
      lower_inverse = from_real<Number>(1);
    }
    const bool inverts = arguments.infos != nullptr;
    if (inverts) {
      const int info = first_across<width>(equals(diagonal, 0) ? lane() + 1 : 0);
      if (has_row && lane() == 0 && first_column == 0) arguments.infos[batch] = info;
    }
    int unswapped = lane();
    if (arguments.pivots.data != nullptr) {
      const int partner = has_row ? swapped_with(arguments.pivots, batch, lane(), order) : lane();
      unswapped = row_before_swaps<width>(lane(), 0, partner, false);
    }
    const Index step = problem.b.column_step;
    const Number* in =
        address_of<Number>(problem.b, batch, is_transposed ? lane() : unswapped, first_column);
    Number* out =
        address_of<Number>(problem.b, batch, is_transposed ? unswapped : lane(), first_column);
    const Index columns =
        has_row ? minimum<Index>(problem.b.columns - first_column, arguments.columns_per_team) : 0;
    const auto side = [&](Index column) {
      if (inverts) return from_real<Number>(first_column + column == unswapped ? 1 : 0);
      return column < columns ? in[column * step] : Number{};
    };

    Number next = side(0);
#pragma unroll 1
    for (Index column = 0; column < arguments.columns_per_team; ++column) {
      Number x = scaled_side(problem, alpha, next);
      next = side(column + 1);
      x = substitute<true>(row, lower_inverse, order, x);
      if (arguments.has_both_factors) x = substitute<false>(row, upper_inverse, order, x);
      if (column < columns) store_whole(out + column * step, equals(alpha, 0) ? Number{} : x);
    }
  }
};

}  // namespace cublas_lazy::builtin
