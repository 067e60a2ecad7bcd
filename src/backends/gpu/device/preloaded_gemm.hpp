// GEMM on the tensor cores of Volta and Turing, with two stages in shared memory.
#pragma once

#include "src/backends/gpu/device/epilogue/staged.hpp"
#include "src/backends/gpu/device/mainloop/early_mma.hpp"
#include "src/backends/gpu/device/mainloop/preloaded_operand.hpp"
#include "src/backends/gpu/device/mainloop/running.hpp"
#include "src/backends/gpu/device/scheduler/prefetch.hpp"

namespace cublas_lazy::builtin {

template <class Config, class Mma>
struct PreloadedGemm {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  static constexpr int tile_k = Config::tile_k;
  template <bool is_k_major, int side>
  using Operand = PreloadedOperand<Input, is_k_major, side, tile_k, Config::threads,
                                   Mma::padding_of(is_k_major)>;
  using A = Operand<Config::a_is_k_major, Config::tile_m>;
  using B = Operand<Config::b_is_k_major, Config::tile_n>;
  static constexpr int stage_bytes = A::slice_bytes + B::slice_bytes;

  // A warp's subtile, in squares.
  static constexpr int down = Config::subtile_m / Mma::side;
  static constexpr int across = Config::subtile_n / Mma::side;
  using Sums = Running<Input, Accumulator>;
  using Accumulators = typename Sums::Sum[across * down][Mma::sums];

  /// Turing has no room for a whole tile of sums, so they go a column of warps at a time.
  using Rectangle =
      Staged<Accumulator, Config::tile_m, Config::subtile_n, Config::tile_m + 4, Config::threads>;
  static_assert(sizeof(Accumulator) * Rectangle::pitch * Rectangle::columns ==
                Config::epilogue_bytes);

  static constexpr int warps_down = Config::tile_m / Config::subtile_m;
  DEVICE static int first_row() { return thread_index() / 32 % warps_down * Config::subtile_m; }
  DEVICE static int first_column() { return thread_index() / 32 / warps_down * Config::subtile_n; }

  DEVICE static void multiply_slice(Accumulators& accumulators, const char* stage) {
#pragma unroll
    for (int k = 0; k < tile_k; k += Mma::step_depth) {
      typename Mma::Fragment of_a[down];
#pragma unroll
      for (int i = 0; i < down; ++i)
        of_a[i] = Mma::template read<true, A::pitch>(stage, first_row() + i * Mma::side, k);
#pragma unroll
      for (int j = 0; j < across; ++j) {
        const auto of_b = Mma::template read<false, B::pitch>(stage + A::slice_bytes,
                                                              first_column() + j * Mma::side, k);
#pragma unroll
        for (int i = 0; i < down; ++i) Mma::multiply(accumulators[j * down + i], of_a[i], of_b);
      }
    }
  }

  /// A k of one slice touches only the first stage.
  DEVICE static void mainloop(Accumulators& accumulators, const GemmArguments& arguments,
                              const Tile& tile, char* shared) {
    A a(arguments.a, tile, tile.row, tile.rows);
    B b(arguments.b, tile, tile.column, tile.columns);
    int stage = 0;
#pragma unroll 1
    for (Index unfetched = tile.depth; unfetched > -tile_k; unfetched -= tile_k) {
      const auto k_left = static_cast<int>(minimum<Index>(unfetched, tile_k));
      a.fetch(k_left);
      b.fetch(k_left);
      if (unfetched < tile.depth) multiply_slice(accumulators, shared + (stage ^ stage_bytes));
      if (k_left > 0) {
        a.store(shared + stage);
        b.store(shared + stage + A::slice_bytes);
      }
      ptx::sync_threads();
      stage ^= stage_bytes;
    }
  }

  KERNEL(Config::threads, Config::resident_blocks) void run(const GemmArguments arguments) {
    char* shared = ptx::dynamic_shared<128>();
    const Tile tile = tile_of_block(arguments, Config::tile_m, Config::tile_n);
    prefetch_inputs(arguments, Config::threads);
    ptx::wait_for_prior_grid();
    Accumulators accumulators = {};
    if (has_product<Accumulator>(arguments)) mainloop(accumulators, arguments, tile, shared);
    const Scaling<Accumulator> scaling(arguments);
    if (scaling.changes_nothing()) return;

    auto* staged = reinterpret_cast<Accumulator*>(shared);
#pragma unroll 1
    for (int column = 0; column < tile.columns; column += Rectangle::columns) {
      if (column == first_column()) {
#pragma unroll
        for (int i = 0; i < across * down * Mma::sums; ++i) {
          const int square = i / Mma::sums;
          const int sum = i % Mma::sums;
          staged[(square / down * Mma::side + Mma::column_of(sum)) * Rectangle::pitch +
                 first_row() + square % down * Mma::side + Mma::row_of(sum)] =
              Sums::total_of(accumulators[square][sum], arguments);
        }
      }
      ptx::sync_threads();
      write_staged<Input>(arguments, tile, scaling, Rectangle{staged, 0, column});
      ptx::sync_threads();
    }
  }
};

template <class Config>
struct VoltaGemm : PreloadedGemm<Config, VoltaMma<Config>> {};

template <class Config>
struct TuringGemm : PreloadedGemm<Config, TuringMma<Config>> {};

}  // namespace cublas_lazy::builtin
