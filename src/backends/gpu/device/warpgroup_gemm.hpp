// GEMM on Hopper's tensor cores: TMA and wgmma, on a persistent grid.
#pragma once

#include "src/backends/gpu/device/epilogue/warpgroup_ahead.hpp"
#include "src/backends/gpu/device/epilogue/warpgroup_columns.hpp"
#include "src/backends/gpu/device/epilogue/warpgroup_rows.hpp"
#include "src/backends/gpu/device/mainloop/warpgroup.hpp"
#include "src/backends/gpu/device/scheduler/persistent.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct WarpgroupGemm {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  using Mainloop = WarpgroupMainloop<Config, warp_buffer_bytes>;
  static constexpr int consumer_warps = Mainloop::consumer_warps;

  /// The largest tiles need the producer's registers. Only a whole warpgroup can give them up, so
  /// there the producer's warp has three idle ones beside it.
  static constexpr bool moves_registers = Config::threads == 32 * (consumer_warps + 4);

  DEVICE static void compute_tile(const WarpgroupArguments& arguments, const Tile& tile,
                                  const Scaling<Accumulator>& scaling, int warp,
                                  typename Mainloop::PipelineState& pipeline, char* shared) {
    const GemmArguments& product = arguments.product;
    prefetch_for_epilogue<Accumulator>(product, tile, 32 * consumer_warps,
                                       !equals(scaling.beta, 0));
    char* buffer = shared + Mainloop::buffers_start + Index{warp} * warp_buffer_bytes;
    typename Mainloop::Accumulators accumulators = {};
    const auto multiply = [&] {
      Mainloop::consume(accumulators, product, warp,
                        scaling.has_product ? static_cast<int>(tile.depth) : 0, pipeline, shared);
    };
    if constexpr (Mainloop::has_a_in_registers) {
      multiply();
      write_rows(accumulators, product, tile, scaling, warp, buffer);
    } else {
      const BiasInRegisters<Config> bias(product.epilogue, tile);
      multiply();
      ColumnEpilogue<Config>::write(accumulators, arguments, tile,
                                    bias.add_to(accumulators, scaling), warp, buffer);
    }
  }

  KERNEL(Config::threads, Config::resident_blocks) void run(const WarpgroupArguments arguments) {
    char* shared = ptx::dynamic_shared<1024>();
    const GemmArguments& product = arguments.product;
    const int warp = ptx::uniform_warp_index();
    Mainloop::init_barriers(shared);
    ptx::wait_for_prior_grid();
    const Scaling<Accumulator> scaling(product, Input{});
    if (scaling.changes_nothing()) return;
    typename Mainloop::PipelineState pipeline(shared);
    if (warp < consumer_warps) {
      if constexpr (moves_registers) ptx::raise_register_limit<232>();
      for_each_tile_of_block<Config>(product, [&](const Tile& tile) {
        compute_tile(arguments, tile, scaling, warp, pipeline, shared);
      });
      ptx::tma_store_wait<0>();
    } else {
      if constexpr (moves_registers) ptx::lower_register_limit<40>();
      if (Mainloop::is_producer() && scaling.has_product) {
        for_each_tile_of_block<Config>(
            product, [&](const Tile& tile) { Mainloop::produce(product, tile, pipeline); });
      }
    }
    // A block must not exit while its neighbour may still arrive at its barriers.
    if constexpr (Config::cluster_size > 1) ptx::sync_cluster();
  }
};

}  // namespace cublas_lazy::builtin
