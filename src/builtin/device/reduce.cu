// dot, nrm2, asum, iamax and iamin. Compiled with NUMBER, the type of the elements. The order of
// the sums follows from the length alone, so every run gives the same bits.
#include "src/builtin/device/cuda.hpp"

namespace cublas_lazy::builtin {

KERNEL(vector_threads, 4)(const ReductionArguments arguments) {
  SHARED Partial partials[vector_threads];
  const Reduction& problem = arguments.problem;
  const int thread = thread_index();
  const bool is_merging = arguments.partials_to_merge > 0;
  const Index count = is_merging ? arguments.partials_to_merge : problem.count;
  Partial own{};
#pragma unroll 1
  for (Index i = block_index() * vector_threads + thread; i < count;
       i += block_count() * vector_threads) {
    own = merged(problem.kind, own,
                 is_merging ? arguments.partials[i] : partial_of<NUMBER>(problem, i));
  }
#pragma unroll 1
  for (int half = vector_threads / 2; half > 0; half /= 2) {
    if (thread >= half && thread < 2 * half) partials[thread] = own;
    wait_for_block();
    if (thread < half) own = merged(problem.kind, own, partials[thread + half]);
  }
  if (thread != 0) return;
  if (block_count() == 1) {
    finish_reduction<NUMBER>(problem, own);
  } else {
    arguments.partials[block_index()] = own;
  }
}

}  // namespace cublas_lazy::builtin
