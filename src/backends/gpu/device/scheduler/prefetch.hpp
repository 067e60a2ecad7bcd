// The start of a GEMM: its first blocks fetch the first of A and B into L2. That overlaps with the
// end of the grid before, and a small product then waits for memory only once.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"

namespace cublas_lazy::builtin {

DEVICE void prefetch(const Prefetch& memory, unsigned first, unsigned step) {
#pragma unroll 1
  for (unsigned line = first; line < memory.lines; line += step) {
    const auto [runs, in_run] = memory.lines_in_run.divide(line);
    const auto [part, run] = memory.runs_in_part.divide(runs);
    ptx::prefetch_to_l2(memory.start + part * memory.part_step + run * memory.run_step +
                        minimum(in_run * cache_line_bytes, memory.last_byte_of_run));
  }
}

DEVICE void prefetch_inputs(const GemmArguments& arguments, int threads) {
  const Index block =
      ptx::block_index() +
      ptx::block_count() * (ptx::block_y() + arguments.splits.value * ptx::block_z());
  if (block < arguments.prefetching_blocks) {
#pragma unroll
    for (const Prefetch& memory : arguments.prefetches)
      prefetch(memory, static_cast<unsigned>(block) * threads + thread_index(),
               arguments.prefetching_blocks * threads);
  }
}

}  // namespace cublas_lazy::builtin
