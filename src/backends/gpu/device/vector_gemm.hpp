// GEMM with one column, at the speed of memory: A goes straight to registers, a chunk at a time.
//
// A block takes a power of 2 of rows, which the host chooses, and its threads share k out.
#pragma once

#include "src/backends/gpu/device/common/lanes.hpp"
#include "src/backends/gpu/device/epilogue/scaling.hpp"
#include "src/backends/gpu/device/scheduler/prefetch.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct VectorGemm {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  static constexpr int threads = Config::threads;
  static constexpr int log2_of_threads = 8;
  static_assert(threads == 1 << log2_of_threads);
  static constexpr int length = chunk_bytes / sizeof(Input);
  static constexpr int in_flight = Config::stages;
  using Chunk = Aligned<Input, length>;

  /// How the threads that read side by side share the elements out. Unless they take whole chunks,
  /// they take single elements in turn, which keeps a warp's loads together.
  struct Interleaving {
    DEVICE Interleaving(int thread, int sharers)
        : first(specialisation().is_regular ? thread * length : thread),
          spread(specialisation().is_regular ? 1 : sharers) {}

    int first;
    int spread;
  };

  /// Those of a thread's elements that lie within `count` of its first. Any others are 0.
  DEVICE static Chunk chunk_at(const Input* first, Index step, int spread, int count) {
    if (specialisation().is_regular) {
      RawChunk words;
      ptx::load_16_bytes_if(count > 0, words.at, first);
      return bit_cast<Chunk>(words);
    }
    Chunk chunk{};
#pragma unroll
    for (int i = 0; i < length; ++i) {
      if (i * spread < count) chunk.at[i] = first[step * spread * i];
    }
    return chunk;
  }

  /// A's own conjugation is left for the end: the sum of ā x is the conjugate of that of a x̄.
  DEVICE static Accumulator plus_term(const GemmArguments& arguments, Accumulator sum, Input of_a,
                                      Input of_x) {
    return plus_product(sum, to_accumulator<Accumulator>(of_a),
                        conjugated_if(arguments.a.is_conjugated != arguments.b.is_conjugated,
                                      to_accumulator<Accumulator>(of_x)));
  }

  DEVICE static Index step_of_x(const GemmArguments& arguments) {
    return arguments.b.is_k_major ? 1 : arguments.b.leading_dimension;
  }

  DEVICE static int within_int(Index count) {
    return static_cast<int>(minimum<Index>(count, 1 << 30));
  }

  /// Neighbouring threads share a row. Leaves a sum for each warp, or for each row of a warp.
  DEVICE static int sum_along_rows(const GemmArguments& arguments, const Tile& tile,
                                   Accumulator* partials) {
    const int log2_of_sharers = log2_of_threads - arguments.log2_of_rows;
    const int row = thread_index() >> log2_of_sharers;
    const int share = thread_index() - (row << log2_of_sharers);
    const Index apart = length << log2_of_sharers;
    const Index step = specialisation().is_regular ? 1 : step_of_x(arguments);
    const auto [own_k, spread] = Interleaving(share, 1 << log2_of_sharers);
    const Input* a = matrix_of<Input>(arguments.a, tile.batch) + tile.first_k + own_k +
                     (tile.row + row) * arguments.a.leading_dimension;
    const Input* x = matrix_of<Input>(arguments.b, tile.batch) + (tile.first_k + own_k) * step;
    Accumulator sum{};
#pragma unroll 1
    for (Index left = tile.depth; left > 0; left -= in_flight * apart) {
      const int own_left = row < tile.rows ? within_int(left) - own_k : 0;
      Chunk of_a[in_flight];
      Chunk of_x[in_flight];
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        const int count = own_left - i * static_cast<int>(apart);
        of_a[i] = chunk_at(a, 1, spread, count);
        of_x[i] = chunk_at(x, step, spread, count);
        ptx::advance(a, apart);
        ptx::advance(x, apart * step);
      }
#pragma unroll
      for (int i = 0; i < in_flight * length; ++i)
        sum = plus_term(arguments, sum, of_a[i / length].at[i % length],
                        of_x[i / length].at[i % length]);
    }
    sum = sum_across(minimum(1 << log2_of_sharers, 32), sum);
    if (share % 32 == 0) partials[(share / 32 << arguments.log2_of_rows) + row] = sum;
    return maximum((1 << log2_of_sharers) / 32, 1);
  }

  /// Neighbouring threads take neighbouring chunks of a column. Leaves a column of sums for each
  /// warp, or for each group of warps that spans the rows.
  DEVICE static int sum_across_columns(const GemmArguments& arguments, const Tile& tile,
                                       Accumulator* partials) {
    const int log2_of_lanes = arguments.log2_of_rows - __builtin_ctz(length);
    const int share = thread_index() >> log2_of_lanes;
    const auto [row, spread] =
        Interleaving(thread_index() - (share << log2_of_lanes), 1 << log2_of_lanes);
    const int sharers = threads >> log2_of_lanes;
    const Index pitch = arguments.a.leading_dimension;
    const Index step = step_of_x(arguments);
    const Input* a =
        matrix_of<Input>(arguments.a, tile.batch) + tile.row + row + (tile.first_k + share) * pitch;
    const Input* x = matrix_of<Input>(arguments.b, tile.batch) + (tile.first_k + share) * step;
    Accumulator sums[length] = {};
#pragma unroll 1
    for (Index left = tile.depth; left > 0; left -= Index{in_flight} * sharers) {
      const int own_left = row < tile.rows ? within_int(left) - share : 0;
      Chunk of_a[in_flight];
      Input of_x[in_flight] = {};
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        const bool is_inside = i * sharers < own_left;
        of_a[i] = chunk_at(a, 1, spread, is_inside ? tile.rows - row : 0);
        if (is_inside) of_x[i] = *x;
        ptx::advance(a, sharers * pitch);
        ptx::advance(x, sharers * step);
      }
#pragma unroll
      for (int i = 0; i < in_flight * length; ++i)
        sums[i % length] = plus_term(arguments, sums[i % length], of_a[i / length].at[i % length],
                                     of_x[i / length]);
    }
#pragma unroll 1
    for (int lanes = 1 << log2_of_lanes; lanes < 32; lanes *= 2) {
#pragma unroll
      for (Accumulator& sum : sums) sum = sum + shuffle_xor(sum, lanes);
    }
    const int log2_of_group = maximum(log2_of_lanes, 5);
    if (thread_index() % 32 >> minimum(log2_of_lanes, 5) == 0) {
#pragma unroll
      for (int i = 0; i < length; ++i)
        partials[(thread_index() >> log2_of_group << arguments.log2_of_rows) + row + i * spread] =
            sums[i];
    }
    return threads >> log2_of_group;
  }

  KERNEL(threads, Config::resident_blocks) void run(const GemmArguments arguments) {
    auto& partials =
        ptx::static_shared<Accumulator[Config::a_is_k_major ? threads : threads * length]>();
    const Tile tile = tile_of_block(arguments, 1 << arguments.log2_of_rows, 1);
    prefetch_inputs(arguments, threads);
    ptx::wait_for_prior_grid();
    const Scaling<Accumulator> scaling(arguments);
    if (scaling.changes_nothing()) return;
    int partial_count = 0;
    if (scaling.has_product) {
      partial_count = Config::a_is_k_major ? sum_along_rows(arguments, tile, partials)
                                           : sum_across_columns(arguments, tile, partials);
    }
    ptx::sync_threads();
#pragma unroll 1
    for (int row = thread_index(); row < tile.rows; row += threads) {
      Accumulator sum{};
#pragma unroll 1
      for (int i = 0; i < partial_count; ++i)
        sum = sum + partials[(i << arguments.log2_of_rows) + row];
      with_type_of_c<Input, Accumulator>(arguments, [&](auto stored) {
        write_element<false>(arguments, matrix_of<decltype(stored)>(arguments.c, tile.batch_of_c),
                             tile.row + row, 0, scaling,
                             conjugated_if(arguments.a.is_conjugated, sum));
      });
    }
  }
};

}  // namespace cublas_lazy::builtin
