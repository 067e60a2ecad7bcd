// The reduction of a split-K GEMM: adds the splits up in a fixed order, and runs the epilogue.
#pragma once

#include "src/backends/gpu/device/epilogue/scaling.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct SplitKReduce {
  using Accumulator = typename Config::Accumulator;
  static constexpr int threads = vector_threads;

  static constexpr int length = chunk_bytes / sizeof(Accumulator);
  using Sums = Aligned<Accumulator, length>;

  DEVICE static void add(Sums& sums, const Sums& more) {
#pragma unroll
    for (int i = 0; i < length; ++i) sums.at[i] = sums.at[i] + more.at[i];
  }

  template <class Stored>
  DEVICE static void write(const GemmArguments& product, const Scaling<Accumulator>& scaling,
                           Index row, Index column, Sums sums) {
    auto* c = matrix_of<Stored>(product.c, product.first_batch + ptx::block_z());
    Stored* first = c + row + column * product.c.leading_dimension;
    if (product.written == Written::all && row + length <= product.m && equals(scaling.beta, 0) &&
        is_aligned<length * sizeof(Stored)>(first, 0)) {
      Aligned<Stored, length> chunk;
#pragma unroll
      for (int i = 0; i < length; ++i) store(chunk.at[i], scaling.alpha * sums.at[i]);
      return store_vector(first, chunk);
    }
#pragma unroll 1
    for (const Index end = minimum(row + length, product.m); row < end; ++row) {
      write_element<true>(product, c, row, column, scaling, sums.at[0]);
#pragma unroll
      for (int i = 1; i < length; ++i) sums.at[i - 1] = sums.at[i];
    }
  }

  /// A tile is one chunk of a column. The partial sums' columns are padded to whole chunks.
  KERNEL(threads, 4) void run(const SplitKArguments arguments) {
    auto& of_sharers = ptx::static_shared<Sums[threads]>();
    const GemmArguments& product = arguments.product;
    const GemmMatrix& partial = arguments.partial_sums;
    const auto thread = static_cast<unsigned>(thread_index());
    const unsigned in_a_block = threads >> arguments.log2_of_sharers;
    const Divisor::Result place = product.tiles_down.divide(
        static_cast<unsigned>(ptx::block_index()) * in_a_block + (thread & (in_a_block - 1)));
    const Index row = Index{place.remainder} * length;
    const Index column = place.quotient;
    const bool has_job = column < product.n && (is_written(product, row, column) ||
                                                is_written(product, row + length - 1, column));
    const Accumulator* first =
        ptx::in_global_memory(static_cast<const Accumulator*>(partial.data)) + row +
        column * partial.leading_dimension +
        (product.first_batch + ptx::block_z()) * arguments.splits * partial.batch_stride;
    ptx::wait_for_prior_grid();
    const Scaling<Accumulator> scaling(product);

    Sums sums{};
    if (has_job) {
#pragma unroll 4
      for (unsigned split = thread << arguments.log2_of_sharers >> 8; split < arguments.splits;
           split += 1U << arguments.log2_of_sharers)
        add(sums, load_vector<Sums>(first + split * partial.batch_stride));
    }
    static_assert(threads == 1 << 8);
    of_sharers[thread] = sums;
    ptx::sync_threads();
    if (thread >= in_a_block || !has_job || scaling.changes_nothing()) return;
#pragma unroll 4
    for (unsigned other = thread + in_a_block; other < threads; other += in_a_block)
      add(sums, of_sharers[other]);
    if constexpr (__is_same(Accumulator, float)) {
      if (product.c_storage == Storage::f16)
        return write<Half>(product, scaling, row, column, sums);
      if (product.c_storage == Storage::bf16)
        return write<Bfloat16>(product, scaling, row, column, sums);
    }
    write<Accumulator>(product, scaling, row, column, sums);
  }
};

}  // namespace cublas_lazy::builtin
