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

template <class Real>
DEVICE Real either(bool takes_first, Real first, Real second) {
  return takes_first ? first : second;
}

/// Part by part, or the compiler would branch around the work that made `first`.
template <class Real>
DEVICE Complex<Real> either(bool takes_first, Complex<Real> first, Complex<Real> second) {
  return {either(takes_first, first.real, second.real),
          either(takes_first, first.imaginary, second.imaginary)};
}

template <class Config>
struct SmallSolve {
  using Number = typename Config::Input;
  static constexpr int width = Config::tile_n;
  static constexpr int threads = small_solve_threads;
  /// Short columns are fetched this far ahead, which keeps the loads out of the cache line that is
  /// being written.
  static constexpr int ahead = width * sizeof(Number) < 128 ? 4 : 1;

  DEVICE static int lane() { return thread_index() % width; }

  /// `inverse` is that of this row's diagonal element.
  template <bool is_forward>
  DEVICE static Number substitute(const Number (&row)[width], Number inverse, int order, Number x) {
#pragma unroll
    for (int step = 0; step < width - 1; ++step) {
      const int j = is_forward ? step : width - 1 - step;
      const Number solved = shuffle<width>(inverse * x, j);
      const Number reduced = plus_product(x, -row[j], solved);
      x = either(is_forward ? lane() > j : lane() < j && j < order, reduced, x);
    }
    return inverse * x;
  }

  /// Which matrix and which columns are this team's.
  struct Share {
    DEVICE explicit Share(const SmallSolveArguments& arguments) {
      const Solve& problem = arguments.problem;
      const Index team = (ptx::block_index() * threads + thread_index()) / width;
      const Index any_batch = team / arguments.teams_per_matrix;
      first_column = (team - any_batch * arguments.teams_per_matrix) * arguments.columns_per_team;
      batch = minimum(any_batch, problem.batch_count - 1);
      has_row = any_batch == batch && lane() < problem.a.rows;
      columns = has_row ? static_cast<int>(minimum<Index>(problem.b.columns - first_column,
                                                          arguments.columns_per_team))
                        : 0;
    }

    Index batch;
    Index first_column;
    int columns;
    bool has_row;
  };

  /// Where this lane's row was before the pivots swapped it.
  DEVICE static int unswapped_row(const Pivots& pivots, const Share& share, int order) {
    if (pivots.data == nullptr) return lane();
    const int partner = share.has_row ? swapped_with(pivots, share.batch, lane(), order) : lane();
    return row_before_swaps<width>(lane(), 0, partner, false);
  }

  /// `solve` takes this lane's element of a column of the right side, and gives that of the
  /// solution.
  template <class SolveColumn>
  DEVICE static void for_each_column(const SmallSolveArguments& arguments, const Share& share,
                                     SolveColumn solve) {
    const Matrix& b = arguments.problem.b;
    const int unswapped = unswapped_row(arguments.pivots, share, static_cast<int>(b.rows));
    const bool is_transposed = arguments.is_transposed;
    const auto* in =
        address_of<Number>(b, share.batch, is_transposed ? lane() : unswapped, share.first_column);
    auto* out =
        address_of<Number>(b, share.batch, is_transposed ? unswapped : lane(), share.first_column);
    const auto side = [&](int column) {
      if (arguments.infos != nullptr)
        return from_real<Number>(share.first_column + column == unswapped ? 1 : 0);
      return column < share.columns ? in[column * b.column_step] : Number{};
    };
    Number coming[ahead];
#pragma unroll
    for (int i = 0; i < ahead; ++i) coming[i] = side(i);
#pragma unroll 1
    for (int column = 0; column < static_cast<int>(arguments.columns_per_team); ++column) {
      const Number given = coming[0];
#pragma unroll
      for (int i = 1; i < ahead; ++i) coming[i - 1] = coming[i];
      coming[ahead - 1] = side(column + ahead);
      const Number solved = solve(given);
      if (column < share.columns) store_whole(out + column * b.column_step, solved);
    }
  }

  KERNEL(threads, 3) void run(const SmallSolveArguments arguments) {
    const Solve& problem = arguments.problem;
    const auto order = static_cast<int>(problem.a.rows);
    const Share share(arguments);
    const auto alpha = value_of<Number>(problem.alpha);

    Number row[width];
    Strip<Number, width>(problem.a, share.batch, lane(), 0, 1).fetch(row);
#pragma unroll
    for (Number& element : row) element = conjugated_if(problem.a.is_conjugated, element);
    const Number diagonal = share.has_row ? diagonal_element<Number>(problem.a, share.batch, lane())
                                          : from_real<Number>(1);
    // Of two factors, the lower has the unit diagonal until they are transposed.
    Number lower_inverse = reciprocal(diagonal);
    auto upper_inverse = from_real<Number>(1);
    if (arguments.has_both_factors && !arguments.is_transposed) {
      upper_inverse = lower_inverse;
      lower_inverse = from_real<Number>(1);
    }
    if (arguments.infos != nullptr) {
      const int info = first_across<width>(equals(diagonal, 0) ? lane() + 1 : 0);
      if (share.has_row && lane() == 0 && share.first_column == 0)
        arguments.infos[share.batch] = info;
    }
    for_each_column(arguments, share, [&](Number x) {
      x = substitute<true>(row, lower_inverse, order, scaled_side(problem, alpha, x));
      if (arguments.has_both_factors) x = substitute<false>(row, upper_inverse, order, x);
      return equals(alpha, 0) ? Number{} : x;
    });
  }
};

}  // namespace cublas_lazy::builtin
