// LU factorisations and inverses of at most 32 columns. Each thread holds a row in registers. Rows
// are never moved: a thread only notes where its own has been swapped to.
//
// Unrolled code for all steps would overflow the instruction cache. So a loop takes a panel of a
// few steps at a time, and then rotates the registers, which brings the next panel's columns to the
// front.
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
  static constexpr int panel = 4;

  struct alignas(16) Offer {
    Number elements[width];
    Candidate candidate;
  };

  DEVICE EliminatedRow(const Matrix& a, Index batch_count, int log2_of_team)
      : team_(width < 32 ? width : 1 << log2_of_team), position(own()) {
    const Index any_batch = (ptx::block_index() * threads + thread_index()) >> log2_of_team;
    batch = minimum(any_batch, batch_count - 1);
    exists = any_batch == batch && own() < a.rows;
    const auto* place = address_of<Number>(a, batch, own());
    const int columns = exists ? static_cast<int>(a.columns) : 0;
#pragma unroll
    for (int i = 0; i < width; ++i, place += a.column_step) {
      elements[i] = Number{};
      if (i < columns) elements[i] = *place;
    }
  }

  DEVICE int own() const { return thread_index() & (team_ - 1); }

  /// Calls `take_step` with each step, and the place that its column then has in `elements`.
  template <class TakeStep>
  DEVICE void eliminate(int steps, TakeStep take_step) {
#pragma unroll 1
    for (int first = 0; first < width; first += panel) {
      unrolled<panel>([&](auto place) {
        if (first + place < steps) take_step(first + place, place);
      });
      Number rotated[width];
#pragma unroll
      for (int i = 0; i < width; ++i) rotated[i] = elements[(i + panel) % width];
#pragma unroll
      for (int i = 0; i < width; ++i) elements[i] = rotated[i];
    }
  }

  /// The places from `first` on, in all panels that begin before `end`.
  template <int first, class Visit>
  DEVICE static void for_places(int end, Visit visit) {
    unrolled<width / panel>([&](auto index) {
      if (index > 0 && index * panel >= end) return;
#pragma unroll
      for (int place = maximum(first, index * panel); place < (index + 1) * panel; ++place)
        visit(place);
    });
  }

  /// Swaps the best row into place, and gives those of its elements and where it was.
  template <int place, int first>
  DEVICE const Offer& take_pivot(int step, Constant<place> /*place*/, Constant<first> /*first*/,
                                 int end, bool pivots) {
    // Two sets, so that one barrier in each step is enough.
    auto& offers = ptx::static_shared<Offer[2][threads / width]>()[place % 2];
    Candidate candidate{Candidate::no_weight, position};
    if (exists && position >= step) candidate.weight = pivots ? pivot_weight(elements[place]) : 0;
    candidate = candidate.template best_across<width>();
    int best = thread_index() / width;
    if (candidate.row == position) {
      offers[best].candidate = candidate;
      for_places<first>(end, [&](int i) { offers[best].elements[i] = elements[i]; });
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
    if (first_zero == 0 && equals(offers[best].elements[place], 0)) first_zero = step + 1;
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
    row.eliminate(columns, [&](int step, auto place) {
      const int end = columns - step + place;
      const auto& pivot_row =
          row.take_pivot(step, place, place, end, pivots.data != nullptr).elements;
      if (row.position <= step || equals(pivot_row[place], 0)) return;
      const Number factor = row.elements[place] = quotient(row.elements[place], pivot_row[place]);
      row.template for_places<place + 1>(end, [&](int i) {
        row.elements[i] = plus_product(row.elements[i], -factor, pivot_row[i]);
      });
    });
    if (!row.exists) return;
    auto* out = address_of<Number>(problem.a, row.batch, row.position);
#pragma unroll
    for (int i = 0; i < width; ++i, out += problem.a.column_step) {
      if (i < columns) store_whole(out, row.elements[i]);
    }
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
    row.eliminate(order, [&](int step, auto place) {
      const auto& pivot_row = row.take_pivot(step, place, Constant<0>{}, width, true).elements;
      const Number inverse = reciprocal(pivot_row[place]);
      const bool is_pivot = row.position == step;
      if (is_pivot) scale = inverse;
      const Number factor = is_pivot ? Number{} : -(row.elements[place] * inverse);
#pragma unroll
      for (int i = 0; i < width; ++i) {
        if (i != place) row.elements[i] = plus_product(row.elements[i], factor, pivot_row[i]);
      }
      row.elements[place] = is_pivot ? from_real<Number>(1) : factor;
    });
    column_of[row.position] = row.own();
    ptx::sync_warp();
    if (!row.exists) return;
    auto* out = address_of<Number>(problem.inverse, row.batch, row.position);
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
