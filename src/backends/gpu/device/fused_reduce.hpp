// The reduction of a split-K GEMM that has Lt's epilogue. A block adds up one patch in a fixed
// order, and then finishes it as the GEMM itself would have.
#pragma once

#include "src/backends/gpu/device/epilogue/fused.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct FusedReduce {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  static constexpr int threads = fused_reduction_threads;
  static constexpr int rows = reduced_patch_rows;
  static constexpr int apart = threads / rows;
  static constexpr int columns_in_a_thread = patch_columns / apart;

  KERNEL(threads, 4) void run(const SplitKArguments arguments) {
    auto& staged = ptx::static_shared<Accumulator[patch_columns][rows], 16>();
    const GemmArguments& product = arguments.product;
    const GemmMatrix& partial = arguments.partial_sums;
    const auto [across, down] =
        product.tiles_down.divide(static_cast<unsigned>(ptx::block_index()));
    const Index top = Index{down} * rows;
    const Index left = Index{across} * patch_columns;
    const StagedSums<Accumulator> sums{
        &staged[0][0],
        rows,
        1,
        0,
        ptx::block_z(),
        top,
        left,
        static_cast<int>(minimum<Index>(rows, product.m - top)),
        static_cast<int>(minimum<Index>(patch_columns, product.n - left)),
        patch_columns};

    const int row = thread_index() % rows;
    const int column = thread_index() / rows;
    const int room = row < sums.rows ? sums.columns - column : 0;
    const Accumulator* next = matrix_of<Accumulator>(partial, sums.batch * arguments.splits) + top +
                              row + (left + column) * partial.leading_dimension;
    Accumulator totals[columns_in_a_thread] = {};
#pragma unroll 4
    for (unsigned split = 0; split < arguments.splits; ++split, next += partial.batch_stride) {
#pragma unroll
      for (int i = 0; i < columns_in_a_thread; ++i)
        totals[i] += i * apart < room ? next[partial.leading_dimension * i * apart] : 0;
    }
#pragma unroll
    for (int i = 0; i < columns_in_a_thread; ++i) staged[column + i * apart][row] = totals[i];
    ptx::sync_threads();
    write_fused<Input>(product, Scaling<Accumulator>(product, Input{}), sums, threads / 32);
  }
};

}  // namespace cublas_lazy::builtin
