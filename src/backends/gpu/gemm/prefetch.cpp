#include "src/backends/gpu/gemm/prefetch.hpp"

#include <utility>

namespace cublas_lazy::builtin {

Prefetch prefetch_of(const StoredBatch& input, const Plan& plan, Index bytes) {
  const GemmMatrix& matrix = input.matrix;
  if (matrix.is_pointer_array || bytes < cache_line_bytes) return {};
  const Index size = input.element_bytes;
  const Index pitch = matrix.leading_dimension * size;
  Index run = input.rows * size;
  Index runs = input.columns;
  Index parts = 1;
  Index part_step = 0;
  if (input.rows <= bytes / size / runs) {
    part_step = matrix.batch_stride * size;
    if (part_step != 0) parts = std::min(input.batch_count, bytes / (run * runs));
  } else {
    // The start of each split.
    parts = plan.splits;
    part_step = plan.split_depth * (matrix.is_k_major ? size : pitch);
    const Index lines = matrix.is_k_major ? input.columns : input.rows;
    const Index k = matrix.is_k_major ? input.rows : input.columns;
    const Index depth =
        std::min(std::max<Index>(bytes / size / lines / parts, cache_line_bytes / size),
                 k - (parts - 1) * plan.split_depth);
    const Index its_lines = std::clamp<Index>(bytes / size / depth / parts, 1, lines);
    run = (matrix.is_k_major ? depth : its_lines) * size;
    runs = matrix.is_k_major ? its_lines : depth;
  }
  // Runs that adjoin are one.
  if (run == pitch || runs == 1) run *= std::exchange(runs, 1);
  if (run == part_step && runs == 1) run *= std::exchange(parts, 1);
  const Index lines_in_run = blocks_for(run, cache_line_bytes);
  return {static_cast<const char*>(matrix.data),
          pitch,
          part_step,
          Divisor::of(lines_in_run),
          Divisor::of(runs),
          static_cast<unsigned>(run - 1),
          static_cast<unsigned>(std::min(lines_in_run * runs * parts, bytes / cache_line_bytes))};
}

}  // namespace cublas_lazy::builtin
