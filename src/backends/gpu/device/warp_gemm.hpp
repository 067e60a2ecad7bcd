// GEMM on the tensor cores for batches of small or thin matrices.
//
// Each warp has a tile of its own and waits for no other, so many small matrices are on their way
// at once. The warps of a block run on from one matrix of the batch to the next.
#pragma once

#include "src/backends/gpu/device/epilogue/scaling.hpp"
#include "src/backends/gpu/device/mainloop/warp_operand.hpp"
#include "src/backends/gpu/device/ptx/lanes.hpp"
#include "src/backends/gpu/device/scheduler/prefetch.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct WarpGemm {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  static constexpr int tile_m = Config::tile_m;
  static constexpr int tile_n = Config::tile_n;
  static constexpr int tile_k = Config::tile_k;
  static constexpr int warps = Config::threads / 32;
  using A = WarpOperand<Input, true, tile_m, tile_k>;
  using B = WarpOperand<Input, false, tile_n, tile_k>;

  /// Of 8 columns.
  using Strip = Accumulator[tile_m / 16][4];
  static constexpr int strips = tile_n / 8;

  /// The sums pass through shared memory, so that the lanes store whole columns.
  using Staged = Accumulator[tile_n][tile_m + 16 / sizeof(Accumulator)];

  DEVICE static int lane() { return thread_index() % 32; }

  DEVICE static void mainloop(Strip (&sums)[strips], const GemmArguments& arguments,
                              const Tile& tile) {
    A a(arguments.a, tile, tile.row, tile.rows);
    B b(arguments.b, tile, tile.column, tile.columns);
#pragma unroll 1
    for (Index left = tile.depth; left > 0; left -= tile_k) {
      const auto depth = static_cast<int>(minimum<Index>(left, tile_k));
      const typename A::Slice of_a = a.take(depth);
      const typename B::Slice of_b = b.take(depth);
#pragma unroll
      for (int step = 0; step < tile_k / A::step_depth; ++step) {
#pragma unroll
        for (int i = 0; i < strips * tile_m / 16; ++i) {
          const int strip = i % strips;
          const int down = i / strips;
          multiply(sums[strip][down], a.fragment(of_a, down, step),
                   b.fragment(of_b, strip / 2, step), strip % 2);
        }
      }
    }
  }

  DEVICE static void stage(Staged& staged, const Strip (&sums)[strips]) {
#pragma unroll
    for (int i = 0; i < strips * tile_m / 4; ++i) {
      const int strip = i % strips;
      const int own = i / strips;
      store_whole(&staged[strip * 8 + lane() % 4 * 2 + own % 2][own / 2 * 8 + lane() / 4],
                  Aligned<Accumulator, 1>{{sums[strip][own / 4][own % 4]}});
    }
  }

  /// A strip of C is read before any of it is written, or each read would wait for a store.
  template <bool reads_c, class Stored>
  DEVICE static void write(Stored* c, Index pitch, const Tile& tile,
                           const Scaling<Accumulator>& scaling, const Staged& staged) {
    constexpr int at_once = 32 / tile_m;
    constexpr int steps = 8 / at_once;
    const int row = lane() % tile_m;
    int column = lane() / tile_m;
    if (row >= tile.rows) return;
    Stored* place = c + tile.row + row + (tile.column + column) * pitch;
#pragma unroll 1
    for (; column < tile.columns; column += 8) {
      const int left = tile.columns - column;
      Stored before[steps] = {};
      const Stored* next = place;
      Accumulator sums[steps];
#pragma unroll
      for (int i = 0; i < steps; ++i) {
        sums[i] = load_whole<Accumulator>(&staged[column + i * at_once][row]);
        if constexpr (!reads_c) continue;
        if (i * at_once < left) before[i] = *next;
        ptx::advance(next, at_once * pitch);
      }
#pragma unroll
      for (int i = 0; i < steps; ++i, ptx::advance(place, at_once * pitch)) {
        const Accumulator kept =
            reads_c ? scaling.beta * to_accumulator<Accumulator>(before[i]) : Accumulator{};
        Stored after;
        store(after, scaling.alpha * sums[i] + kept);
        if (i * at_once < left) store_whole(place, after);
      }
    }
  }

  KERNEL(Config::threads, Config::resident_blocks) void run(const GemmArguments arguments) {
    const auto warp = static_cast<unsigned>(ptx::uniform_warp_index());
    const auto job = static_cast<unsigned>(ptx::block_index() * warps + warp);
    const Divisor::Result down = arguments.tiles_down.divide(job);
    const Divisor::Result across = arguments.tiles_across.divide(down.quotient);
    const auto [batch, split] = arguments.splits.divide(across.quotient);
    const Tile tile =
        tile_at(arguments, tile_m, tile_n, {down.remainder, across.remainder}, split, batch);
    prefetch_inputs(arguments, Config::threads);
    ptx::wait_for_prior_grid();
    const Scaling<Accumulator> scaling(arguments);
    if (scaling.changes_nothing() || batch >= arguments.batch_count) return;
    Strip sums[strips] = {};
    if (scaling.has_product) mainloop(sums, arguments, tile);

    Staged& staged = ptx::static_shared<Staged[warps], sizeof(Accumulator)>()[warp];
    stage(staged, sums);
    ptx::sync_warp();
    with_type_of_c<Input, Accumulator>(arguments, [&](auto stored) {
      auto* c = matrix_of<decltype(stored)>(arguments.c, tile.batch_of_c);
      const Index pitch = arguments.c.leading_dimension;
      if (equals(scaling.beta, 0)) return write<false>(c, pitch, tile, scaling, staged);
      write<true>(c, pitch, tile, scaling, staged);
    });
  }
};

}  // namespace cublas_lazy::builtin
