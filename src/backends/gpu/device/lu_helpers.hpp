// The steps that go with the factors of a matrix too large for one kernel.
#pragma once

#include "src/backends/gpu/device/common/lanes.hpp"
#include "src/backends/gpu/device/common/matrix.hpp"

namespace cublas_lazy::builtin {

/// Takes 32 swaps at a time. A thread follows one of the 64 rows that those can touch back to where
/// it comes from, so that all rows move at once.
template <class Config>
struct SwapRows {
  using Number = typename Config::Input;
  static constexpr int threads = vector_threads;
  static constexpr int length = swapped_columns_in_block / (threads / 64);

  KERNEL(threads, 4) void run(const RowSwaps problem) {
    const Matrix& b = problem.b;
    const Index blocks = (b.columns - 1) / swapped_columns_in_block + 1;
    const Index batch = ptx::block_index() / blocks;
    const Index column =
        (ptx::block_index() - batch * blocks) * swapped_columns_in_block + thread_index() / 64;
    const auto count = static_cast<int>(problem.count);
#pragma unroll 1
    for (int done = 0; done < count; done += 32) {
      const int first = problem.is_backward ? (count - 1) / 32 * 32 - done : done;
      const int row = first + thread_index() % 32;
      const int partner = row < count ? swapped_with(problem.pivots, batch, row, b.rows) : row;
      const int to = thread_index() % 64 < 32 ? row : partner;
      const int from = row_before_swaps<32>(to, first, partner, problem.is_backward);
      Number elements[length] = {};
      if (from != to) Strip<Number, length>(b, batch, from, column, threads / 64).fetch(elements);
      ptx::sync_threads();
      if (from != to) Strip<Number, length>(b, batch, to, column, threads / 64).store(elements);
      ptx::sync_threads();
    }
  }
};

/// A warp for each matrix.
template <class Config>
struct CheckDiagonal {
  using Number = typename Config::Input;

  KERNEL(vector_threads, 4) void run(const DiagonalCheck problem) {
    const Index batch = (ptx::block_index() * vector_threads + thread_index()) / 32;
    if (batch >= problem.batch_count) return;
    int first_zero = 0;
#pragma unroll 1
    for (int row = thread_index() % 32; row < problem.a.rows && first_zero == 0; row += 32) {
      if (equals(*address_of<Number>(problem.a, batch, row, row), 0)) first_zero = row + 1;
    }
    first_zero = first_across<32>(first_zero);
    if (thread_index() % 32 == 0) problem.infos[batch] = first_zero;
  }
};

}  // namespace cublas_lazy::builtin
