// geam, axpy, scal and copy. Compiled with NUMBER, the type of the elements.
#include "src/builtin/device/cuda.hpp"

namespace cublas_lazy::builtin {

KERNEL(vector_threads, 4)(const Combination problem) {
  const Index count = problem.rows * problem.columns;
  const Index step = block_count() * vector_threads;
#pragma unroll 1
  for (Index index = block_index() * vector_threads + thread_index(); index < count;
       index += step) {
    const Index column = problem.columns == 1 ? 0 : index / problem.rows;
    combine<NUMBER>(problem, index - column * problem.rows, column);
  }
}

}  // namespace cublas_lazy::builtin
