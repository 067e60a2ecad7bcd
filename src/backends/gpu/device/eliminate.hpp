// LU factorisations and inverses of at most 32 columns. Each thread holds a row in registers. Rows
// are never moved: a thread only notes where its own has been swapped to.
#pragma once

#include "src/backends/gpu/device/common/matrix.hpp"
#include "src/backends/gpu/device/common/pivoting.hpp"

namespace cublas_lazy::builtin {

/// A thread's row, and what its team does together. Only the widest rows have teams of several
/// warps.
template <class Number, int width>
class EliminatedRow {
 public:
  using Candidate = PivotCandidate<RealOf<Number>>;
  static constexpr int threads = vector_threads;

  struct alignas(16) Offer {
    Number elements[width];
    Candidate candidate;
  };

  DEVICE EliminatedRow(const Matrix& a, Index batch_count, int log2_of_team)
      : team_(width < 32 ? width : 1 << log2_of_team), position(own()) {
    const Index any_batch = (ptx::block_index() * threads + thread_index()) >> log2_of_team;
    batch = minimum(any_batch, batch_count - 1);
    exists = any_batch == batch && own() < a.rows;
    Strip<Number, width>(a, batch, own(), 0, 1).fetch(elements);
  }

  DEVICE int own() const { return thread_index() & (team_ - 1); }

  /// Swaps the best row into place, and gives its elements from `first` on and where it was.
  template <int step, int first>
  DEVICE const Offer& take_pivot(Constant<step> /*step*/, Constant<first> /*first*/, bool pivots) {
    // Two sets, so that one barrier in each step is enough.
    auto& offers = ptx::static_shared<Offer[2][threads / width]>()[step % 2];
    Candidate candidate{Candidate::no_weight, position};
    if (exists && position >= step) candidate.weight = pivots ? pivot_weight(elements[step]) : 0;
    candidate = candidate.template best_across<width>();
    int best = thread_index() / width;
    if (candidate.row == position) {
      offers[best].candidate = candidate;
#pragma unroll
      for (int column = first; column < width; ++column)
        offers[best].elements[column] = elements[column];
    }
    if (team_ > 32) {
      ptx::sync_threads();
      const int first_warp = (thread_index() - own()) / width;
#pragma unroll 1
      for (int warp = first_warp; warp < first_warp + team_ / width; ++warp) {
        if (const Candidate other = offers[warp].candidate; candidate.loses_to(other)) {
          candidate = other;
          best = warp;
        }
      }
    } else {
      ptx::sync_warp();
    }
    position = position == candidate.row ? step : position == step ? candidate.row : position;
    if (own() == step) pivot_of_own_step = candidate.row;
    if (first_zero == 0 && equals(offers[best].elements[step], 0)) first_zero = step + 1;
    return offers[best];
  }

 private:
  int team_;

 public:
  Number elements[width];
  Index batch;
  bool exists;
  int position;
  int pivot_of_own_step = 0;
  int first_zero = 0;
};

template <class Config>
struct FactorLu {
  using Number = typename Config::Input;
  static constexpr int width = Config::tile_n;

  KERNEL(vector_threads, Config::resident_blocks)
  void run(const TeamArguments<LuFactorisation> arguments) {
    const LuFactorisation& problem = arguments.problem;
    const Pivots& pivots = problem.pivots;
    const auto columns = static_cast<int>(problem.a.columns);
    EliminatedRow<Number, width> row(problem.a, problem.batch_count, arguments.log2_of_team);
    unrolled<width>([&](auto step) {
      if (step >= columns) return;
      const auto& pivot_row = row.take_pivot(step, step, pivots.data != nullptr).elements;
      if (row.position <= step || equals(pivot_row[step], 0)) return;
      const Number factor = row.elements[step] = quotient(row.elements[step], pivot_row[step]);
#pragma unroll
      for (int column = step + 1; column < width; ++column)
        row.elements[column] = plus_product(row.elements[column], -factor, pivot_row[column]);
    });
    if (!row.exists) return;
    Strip<Number, width>(problem.a, row.batch, row.position, 0, 1).store(row.elements);
    if (pivots.data != nullptr && row.own() < columns)
      pivots.data[row.batch * pivots.batch_step + row.own()] =
          pivots.first_row + row.pivot_of_own_step + 1;
    if (row.own() == 0) report_zero_pivot(problem, row.batch, row.first_zero);
  }
};

/// Gauss-Jordan in place: each column that is eliminated makes room for one of the inverse.
template <class Config>
struct Invert {
  using Number = typename Config::Input;
  static constexpr int width = Config::tile_n;

  KERNEL(vector_threads, Config::resident_blocks)
  void run(const TeamArguments<Inversion> arguments) {
    const Inversion& problem = arguments.problem;
    const auto order = static_cast<int>(problem.a.columns);
    EliminatedRow<Number, width> row(problem.a, problem.batch_count,
                                     width == 32 ? 5 : arguments.log2_of_team);
    int* column_of = &ptx::static_shared<int[vector_threads]>()[thread_index() - row.own()];
    Number scale{};
    unrolled<width>([&](auto step) {
      if (step >= order) return;
      const auto& pivot_row = row.take_pivot(step, Constant<0>{}, true).elements;
      const Number inverse = reciprocal(pivot_row[step]);
      if (row.position == step) {
        scale = inverse;
        row.elements[step] = from_real<Number>(1);
        return;
      }
      const Number factor = -(row.elements[step] * inverse);
#pragma unroll
      for (int column = 0; column < width; ++column) {
        row.elements[column] =
            column == step ? factor : plus_product(row.elements[column], factor, pivot_row[column]);
      }
    });
    column_of[row.position] = row.own();
    ptx::sync_warp();
    if (!row.exists) return;
    Number* out = address_of<Number>(problem.inverse, row.batch, row.position);
#pragma unroll
    for (int step = 0; step < width; ++step) {
      if (step < order)
        store_whole(out + column_of[step] * problem.inverse.column_step,
                    scale * row.elements[step]);
    }
    if (row.own() == 0) problem.infos[row.batch] = row.first_zero;
  }
};

}  // namespace cublas_lazy::builtin
