// The reduction of a split-K GEMM: adds the splits up in a fixed order, and runs the epilogue.
#pragma once

#include "src/backends/gpu/device/epilogue/scaling.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct SplitKReduce {
  using Accumulator = typename Config::Accumulator;
  static constexpr int threads = vector_threads;

  DEVICE static void epilogue(const GemmArguments& product, const Scaling<Accumulator>& scaling,
                              unsigned row, unsigned column, Accumulator sum) {
    const auto write = [&](auto stored) {
      auto* c = matrix_of<decltype(stored)>(product.c, product.first_batch + ptx::block_z());
      write_element<true>(product, c, row, column, scaling, sum);
    };
    if constexpr (__is_same(Accumulator, float)) {
      if (product.c_storage == Storage::f16) return write(Half{});
      if (product.c_storage == Storage::bf16) return write(Bfloat16{});
    }
    write(Accumulator{});
  }

  KERNEL(threads, 4) void run(const SplitKArguments arguments) {
    auto& sums = ptx::static_shared<Accumulator[threads]>();
    const GemmArguments& product = arguments.product;
    const auto rows = static_cast<unsigned>(product.m);
    const auto thread = static_cast<unsigned>(thread_index());
    const unsigned in_a_block = threads / arguments.threads_per_element;
    const unsigned element =
        static_cast<unsigned>(ptx::block_index()) * in_a_block + thread % in_a_block;
    const unsigned row = element % rows;
    const unsigned column = element / rows;
    const Scaling<Accumulator> scaling(product);
    if (scaling.changes_nothing()) return;

    Accumulator sum{};
    if (column < product.n && is_written(product, row, column)) {
      const GemmMatrix& partial = arguments.partial_sums;
      const Accumulator* first =
          matrix_of<Accumulator>(partial,
                                 (product.first_batch + ptx::block_z()) * arguments.splits) +
          row + column * partial.leading_dimension;
#pragma unroll 4
      for (unsigned split = thread / in_a_block; split < arguments.splits;
           split += arguments.threads_per_element)
        sum = sum + first[split * partial.batch_stride];
    }
    sums[thread] = sum;
    ptx::sync_threads();
    if (thread >= in_a_block || column >= product.n) return;
#pragma unroll 1
    for (unsigned other = thread + in_a_block; other < threads; other += in_a_block)
      sum = sum + sums[other];
    epilogue(product, scaling, row, column, sum);
  }
};

}  // namespace cublas_lazy::builtin
