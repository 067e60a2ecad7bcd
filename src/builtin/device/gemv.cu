// Compiled with NUMBER, the type of the elements. Several threads share each row's sum.
#include "src/builtin/device/cuda.hpp"

namespace cublas_lazy::builtin {

KERNEL(vector_threads, 4)(const Gemv problem) {
  SHARED NUMBER sums[vector_threads];
  const int rows = gemv_rows_in_block(problem);
  const int sharers = vector_threads / rows;
  const int thread = thread_index();
  const int own_row = problem.a.row_step == 1 ? thread % rows : thread / sharers;
  const int share = problem.a.row_step == 1 ? thread / rows : thread % sharers;
#pragma unroll 1
  for (Index first = block_index() * rows; first < problem.rows; first += block_count() * rows) {
    const Index row = first + own_row;
    if (row < problem.rows)
      sums[share * rows + own_row] = partial_row_sum<NUMBER>(problem, row, share, sharers);
    wait_for_block();
    if (thread < rows && first + thread < problem.rows) {
      NUMBER sum{};
#pragma unroll 1
      for (int i = 0; i < sharers; ++i) sum = sum + sums[i * rows + thread];
      finish_row(problem, first + thread, sum);
    }
    wait_for_block();
  }
}

}  // namespace cublas_lazy::builtin
