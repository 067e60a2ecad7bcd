// GEMM on the tensor cores, warp by warp.
#pragma once

#include "src/backends/gpu/device/epilogue/staged.hpp"
#include "src/backends/gpu/device/mainloop/tensor.hpp"
#include "src/backends/gpu/device/scheduler/prefetch.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct TensorGemm {
  using Accumulator = typename Config::Accumulator;
  using Mainloop = TensorMainloop<Config>;
  using Rectangle =
      Staged<Accumulator, Config::tile_m, Config::tile_n, Config::tile_m + 16 / sizeof(Accumulator),
             Config::threads, Mainloop::groups>;
  static_assert(sizeof(Accumulator) * Mainloop::groups * Rectangle::pitch * Config::tile_n ==
                Config::epilogue_bytes);

  DEVICE static constexpr int line_of(int group) { return Mainloop::A::line_of(group); }

  DEVICE static Accumulator corrected(Accumulator sum) {
    if constexpr (__is_same(typename Config::Input, Fp8)) sum *= fp8_correction();
    return sum;
  }

  /// Complex TF32 would spill the registers that keep the tile through its mainloop.
  DEVICE static Tile for_epilogue(const Tile& tile, const GemmArguments& arguments) {
    if constexpr (!__is_same(Accumulator, Complex<float>)) return tile;
    unsigned block[3];
    ptx::reread_block(block);
    return tile_at(arguments, Config::tile_m, Config::tile_n, place_in_bands(arguments, block[0]),
                   block[1], block[2]);
  }

  KERNEL(Config::threads, Config::resident_blocks) void run(const GemmArguments arguments) {
    char* shared = ptx::dynamic_shared<128>();
    const Tile tile = tile_of_block(arguments, Config::tile_m, Config::tile_n);
    prefetch_inputs(arguments, Config::threads);
    ptx::wait_for_prior_grid();
    ptx::release_next_grid();
    if (writes_triangles<typename Config::Input, Accumulator> && is_skipped(arguments, tile))
      return;
    typename Mainloop::Accumulators accumulators = {};
    if (has_product<Accumulator>(arguments)) Mainloop::run(accumulators, arguments, tile, shared);
    const Scaling<Accumulator> scaling(arguments, typename Config::Input{});
    if (scaling.changes_nothing()) return;

    // The epilogue reuses the memory of the stages.
    auto* staged = reinterpret_cast<Accumulator*>(shared);
    const int lane = thread_index() % 32;
    Accumulator* own = &staged[(Mainloop::group() * Config::tile_n + Mainloop::first_column() +
                                line_of(lane % 4 * 2)) *
                                   Rectangle::pitch +
                               Mainloop::first_row() + line_of(lane / 4)];
    ptx::sync_threads();
#pragma unroll
    for (int i = 0; i < Mainloop::fragments_down * 2 * Mainloop::fragments_across * 4; ++i) {
      const int down = i / 4 % Mainloop::fragments_down;
      const int across = i / 4 / Mainloop::fragments_down;
      own[(across * 8 + line_of(i % 2)) * Rectangle::pitch + down * 16 + i % 4 / 2 * 8] =
          corrected(Mainloop::Sums::total_of(accumulators[down][across][i % 4], arguments));
    }
    ptx::sync_threads();
    write_staged_or_masked<typename Config::Input>(arguments, for_epilogue(tile, arguments),
                                                   scaling, Rectangle{staged, 0, 0});
  }
};

}  // namespace cublas_lazy::builtin
