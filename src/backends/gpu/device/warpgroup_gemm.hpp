// GEMM on Hopper's tensor cores: TMA and wgmma, on a persistent grid.
#pragma once

#include "src/backends/gpu/device/epilogue/warpgroup_ahead.hpp"
#include "src/backends/gpu/device/epilogue/warpgroup_columns.hpp"
#include "src/backends/gpu/device/epilogue/warpgroup_handover.hpp"
#include "src/backends/gpu/device/epilogue/warpgroup_rows.hpp"
#include "src/backends/gpu/device/mainloop/warpgroup.hpp"
#include "src/backends/gpu/device/scheduler/prefetch.hpp"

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

  /// Gives whether the tile's sums are now whole, and here.
  DEVICE static bool gather_sums(typename Mainloop::Accumulators& accumulators,
                                 const WarpgroupArguments& arguments, const Job& job, int warp) {
    using Pieces = Handover<RealOf<Accumulator>, Mainloop::wgmma_n / 2, consumer_warps>;
    if (job.role == Role::helper) Pieces(arguments, job.piece, warp).give(accumulators);
#pragma unroll 1
    for (unsigned i = 0; job.role == Role::owner && i < arguments.tail.pieces; ++i)
      Pieces(arguments, job.piece + i * arguments.tail.tiles, warp).add_to(accumulators);
    return job.role != Role::helper;
  }

  DEVICE static void consume_jobs(const WarpgroupArguments& arguments,
                                  const Scaling<Accumulator>& scaling, int warp,
                                  typename Mainloop::PipelineState& pipeline, char* shared) {
    const GemmArguments& product = arguments.product;
    char* buffer = shared + (pipeline.buffers_start() + warp * warp_buffer_bytes);
    [[maybe_unused]] ColumnEpilogue<Config> columns(warp, buffer);
    for_each_job_of_block<Config>(arguments, [&](const Job& job) {
      const Tile& tile = job.tile;
      ptx::wait_for_prior_grid();
      prefetch_for_epilogue<Accumulator>(product, tile, 32 * consumer_warps,
                                         !equals(scaling.beta, 0));
      typename Mainloop::Accumulators accumulators = {};
      const int depth = scaling.has_product ? static_cast<int>(tile.depth) : 0;
      if constexpr (Mainloop::has_a_in_registers) {
        Mainloop::consume(accumulators, arguments, warp, depth, pipeline, shared, [] {});
        if (gather_sums(accumulators, arguments, job, warp))
          write_rows(accumulators, product, tile, scaling, warp, buffer);
      } else {
        const BiasInRegisters<Config> bias(product.epilogue, tile);
        Mainloop::consume(accumulators, arguments, warp, depth, pipeline, shared,
                          [&] { columns.store_held_box(); });
        columns.store_held_boxes();
        if (gather_sums(accumulators, arguments, job, warp))
          columns.write(accumulators, arguments, tile, bias.add_to(accumulators, scaling));
      }
    });
    if constexpr (!Mainloop::has_a_in_registers) columns.store_held_boxes();
    ptx::tma_store_wait<0>();
  }

  KERNEL(Config::threads, Config::resident_blocks) void run(const WarpgroupArguments arguments) {
    char* shared = ptx::dynamic_shared<1024>();
    const int warp = ptx::uniform_warp_index();
    typename Mainloop::PipelineState pipeline(arguments.ring, shared);
    Mainloop::init_barriers(arguments, warp, pipeline);
    const GemmArguments& product = arguments.product;
    prefetch_inputs(product, Config::threads);
    // Otherwise the wait comes only once a thread has found its first tile.
    if (product.alpha.on_device != nullptr || product.beta.on_device != nullptr ||
        specialisation().has_scales)
      ptx::wait_for_prior_grid();
    const Scaling<Accumulator> scaling(product, Input{});
    if (scaling.changes_nothing()) return ptx::wait_for_prior_grid();
    if (warp < consumer_warps) {
      if constexpr (moves_registers) ptx::raise_register_limit<232>();
      consume_jobs(arguments, scaling, warp, pipeline, shared);
    } else {
      if constexpr (moves_registers) ptx::lower_register_limit<40>();
      if (Mainloop::is_producer(warp) && scaling.has_product) {
        for_each_job_of_block<Config>(
            arguments, [&](const Job& job) { Mainloop::produce(arguments, job.tile, pipeline); });
        // Only now, so that the next grid's prefetch fills the time in which memory would be idle.
        ptx::release_next_grid();
      }
    }
    // A block must not exit while its neighbour may still arrive at its barriers.
    if (arguments.pairing != Pairing::none) ptx::sync_cluster();
  }
};

}  // namespace cublas_lazy::builtin
