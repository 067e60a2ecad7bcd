// geam, axpy, scal and copy.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct Combine {
  static constexpr int threads = vector_threads;

  KERNEL(threads, 4) void run(const Combination problem) {
    const Index count = problem.rows * problem.columns;
    const Index step = ptx::block_count() * threads;
#pragma unroll 1
    for (Index index = ptx::block_index() * threads + thread_index(); index < count;
         index += step) {
      const Index column = problem.columns == 1 ? 0 : index / problem.rows;
      combine<typename Config::Input>(problem, index - column * problem.rows, column);
    }
  }
};

}  // namespace cublas_lazy::builtin
