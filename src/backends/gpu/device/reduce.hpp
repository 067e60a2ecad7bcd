// dot, nrm2, asum, iamax and iamin. The order of the sums follows from the length alone, so every
// run gives the same bits.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct Reduce {
  using Number = typename Config::Input;
  static constexpr int threads = vector_threads;

  KERNEL(threads, 4) void run(const ReductionArguments arguments) {
    auto& partials = ptx::static_shared<Partial[threads]>();
    const Reduction& problem = arguments.problem;
    const int thread = thread_index();
    const bool is_second_pass = arguments.partial_count > 0;
    const Index count = is_second_pass ? arguments.partial_count : problem.count;
    Partial own{};
#pragma unroll 1
    for (Index i = ptx::block_index() * threads + thread; i < count;
         i += ptx::block_count() * threads) {
      own = reduced(problem.kind, own,
                    is_second_pass ? arguments.partials[i] : partial_of<Number>(problem, i));
    }
#pragma unroll 1
    for (int half = threads / 2; half > 0; half /= 2) {
      if (thread >= half && thread < 2 * half) partials[thread] = own;
      ptx::sync_threads();
      if (thread < half) own = reduced(problem.kind, own, partials[thread + half]);
    }
    if (thread != 0) return;
    if (ptx::block_count() == 1) {
      finish_reduction<Number>(problem, own);
    } else {
      arguments.partials[ptx::block_index()] = own;
    }
  }
};

}  // namespace cublas_lazy::builtin
