// gemv. Several threads share each row's sum.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct MatrixVector {
  using Number = typename Config::Input;
  static constexpr int threads = vector_threads;

  KERNEL(threads, 4) void run(const Gemv problem) {
    auto& sums = ptx::static_shared<Number[threads]>();
    const int rows = gemv_rows_in_block(problem);
    const int threads_per_row = threads / rows;
    const int thread = thread_index();
    const int own_row = problem.a.row_step == 1 ? thread % rows : thread / threads_per_row;
    const int share = problem.a.row_step == 1 ? thread / rows : thread % threads_per_row;
#pragma unroll 1
    for (Index first = ptx::block_index() * rows; first < problem.rows;
         first += ptx::block_count() * rows) {
      const Index row = first + own_row;
      if (row < problem.rows)
        sums[share * rows + own_row] =
            partial_row_sum<Number>(problem, row, share, threads_per_row);
      ptx::sync_threads();
      if (thread < rows && first + thread < problem.rows) {
        Number sum{};
#pragma unroll 1
        for (int i = 0; i < threads_per_row; ++i) sum = sum + sums[i * rows + thread];
        finish_row(problem, first + thread, sum);
      }
      ptx::sync_threads();
    }
  }
};

}  // namespace cublas_lazy::builtin
