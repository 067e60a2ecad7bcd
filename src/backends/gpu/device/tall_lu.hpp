// An LU factorisation of at most 32 columns, with more rows than a block has threads. A block takes
// a matrix, and works on it where it lies.
#pragma once

#include "src/backends/gpu/device/common/matrix.hpp"
#include "src/backends/gpu/device/common/pivoting.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct FactorTallLu {
  using Number = typename Config::Input;
  using Candidate = PivotCandidate<RealOf<Number>>;
  static constexpr int threads = vector_threads;
  static constexpr int in_flight = 8;

  struct Shared {
    Number pivot_row[largest_in_warp + in_flight];
    Candidate of_warps[threads / 32];
  };

  DEVICE static int find_pivot(Shared& shared, const Number* column, int step, int rows) {
    Candidate best{Candidate::no_weight, step};
#pragma unroll 2
    for (int row = step + thread_index(); row < rows; row += threads) {
      if (const Candidate other{pivot_weight(column[row]), row}; best.loses_to(other)) best = other;
    }
    best = best.template best_across<32>();
    if (thread_index() % 32 == 0) shared.of_warps[thread_index() / 32] = best;
    ptx::sync_threads();
    return shared.of_warps[thread_index() % (threads / 32)]
        .template best_across<threads / 32>()
        .row;
  }

  DEVICE static void eliminate(const Shared& shared, const Matrix& a, int row, int step) {
    const Index batch = ptx::block_index();
    Number& head = *address_of<Number>(a, batch, row, step);
    const Number factor = head = quotient(head, shared.pivot_row[step]);
#pragma unroll 1
    for (int first = step + 1; first < a.columns; first += in_flight) {
      const Strip<Number, in_flight> strip(a, batch, row, first, 1);
      Number elements[in_flight];
      strip.fetch(elements);
#pragma unroll
      for (int i = 0; i < in_flight; ++i)
        elements[i] = plus_product(elements[i], -factor, shared.pivot_row[first + i]);
      strip.store(elements);
    }
  }

  KERNEL(threads, 2) void run(const LuFactorisation problem) {
    auto& shared = ptx::static_shared<Shared, 16>();
    const Matrix& a = problem.a;
    const Pivots& pivots = problem.pivots;
    const Index batch = ptx::block_index();
    const int thread = thread_index();
    const auto rows = static_cast<int>(a.rows);
    int first_zero = 0;
#pragma unroll 1
    for (int step = 0; step < a.columns; ++step) {
      int best = step;
      if (pivots.data != nullptr) {
        best = find_pivot(shared, address_of<Number>(a, batch, 0, step), step, rows);
        if (thread == 0)
          pivots.data[batch * pivots.batch_step + step] = pivots.first_row + best + 1;
      }
      if (thread < a.columns) {
        auto* column = address_of<Number>(a, batch, 0, thread);
        shared.pivot_row[thread] = column[best];
        store_whole(&column[best], column[step]);
        store_whole(&column[step], shared.pivot_row[thread]);
      }
      ptx::sync_threads();
      if (equals(shared.pivot_row[step], 0)) {
        if (first_zero == 0) first_zero = step + 1;
      } else {
#pragma unroll 1
        for (int row = step + 1 + thread; row < rows; row += threads)
          eliminate(shared, a, row, step);
      }
      ptx::sync_threads();
    }
    if (thread == 0) report_zero_pivot(problem, batch, first_zero);
  }
};

}  // namespace cublas_lazy::builtin
