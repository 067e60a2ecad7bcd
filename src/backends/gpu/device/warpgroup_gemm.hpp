// GEMM on Hopper's tensor cores: TMA and wgmma, on a persistent grid.
#pragma once

#include "src/backends/gpu/device/epilogue/warpgroup_ahead.hpp"
#include "src/backends/gpu/device/epilogue/warpgroup_columns.hpp"
#include "src/backends/gpu/device/epilogue/warpgroup_complex_columns.hpp"
#include "src/backends/gpu/device/epilogue/warpgroup_rows.hpp"
#include "src/backends/gpu/device/mainloop/warpgroup.hpp"
#include "src/backends/gpu/device/persistent_gemm.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct WarpgroupConsumer {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  using Mainloop = WarpgroupMainloop<Config, warp_buffer_bytes>;
  static constexpr int consumer_warps = Mainloop::consumer_warps;
  static constexpr bool holds_real_columns = !Mainloop::has_a_in_registers && !Mainloop::is_complex;

  using Pipeline = typename Mainloop::Pipeline;

  DEVICE static void consume_jobs(Jobs<Config>& jobs, const WarpgroupArguments& arguments,
                                  const Scaling<Accumulator>& scaling, int warp,
                                  typename Mainloop::PipelineState& pipeline, char* shared) {
    const GemmArguments& product = arguments.product;
    char* buffer = shared + (pipeline.buffers_start() + warp * warp_buffer_bytes);
    [[maybe_unused]] ColumnEpilogue<Config> columns(warp, buffer);
    ptx::wait_for_prior_grid();
    jobs.for_each(scaling.has_product, [&](const Job& job) {
      const Tile& tile = job.tile;
      prefetch_for_epilogue<Accumulator>(product, tile, 32 * consumer_warps,
                                         !equals(scaling.beta, 0));
      const BiasInRegisters<Config> bias(product.epilogue, tile);
      typename Mainloop::Accumulators accumulators;
      const auto depth = static_cast<int>(tile.depth);
      const auto meanwhile = [&] {
        if constexpr (holds_real_columns) columns.store_held_box();
      };
      const bool is_last = jobs.is_at_last();
      Mainloop::consume(accumulators, arguments, warp, depth, is_last, pipeline, shared, meanwhile,
                        [&] { jobs.look_ahead(); });
      if constexpr (holds_real_columns) columns.store_held_boxes();
      if (!gather_sums<consumer_warps>(accumulators, arguments, job, warp)) return;
      if constexpr (Mainloop::has_a_in_registers) {
        write_rows(accumulators, product, tile, scaling, warp, buffer);
      } else if constexpr (Mainloop::is_complex) {
        write_complex_columns(accumulators, product, tile, scaling, warp, buffer);
      } else {
        Accumulator totals[Mainloop::wgmma_n / 2];
#pragma unroll
        for (int i = 0; i < Mainloop::wgmma_n / 2; ++i)
          totals[i] = Mainloop::Sums::total_of(accumulators[i], product);
        columns.write(totals, arguments, tile, bias.add_to(totals, scaling), is_last);
      }
    });
    ptx::tma_store_wait<0>();
  }
};

template <class Config>
struct WarpgroupGemm : PersistentGemm<Config, WarpgroupConsumer<Config>> {};

}  // namespace cublas_lazy::builtin
