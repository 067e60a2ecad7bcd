// What Hopper's GEMMs share: a persistent grid whose blocks have a producer and some consumers.
#pragma once

#include "src/backends/gpu/device/epilogue/handover.hpp"
#include "src/backends/gpu/device/epilogue/scaling.hpp"
#include "src/backends/gpu/device/mainloop/tma_ring.hpp"
#include "src/backends/gpu/device/scheduler/prefetch.hpp"

namespace cublas_lazy::builtin {

template <class Config, class Consumer>
struct PersistentGemm {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  using Pipeline = typename Consumer::Pipeline;
  static constexpr int consumer_warps = Pipeline::consumer_warps;

  /// The largest tiles need the producer's registers. Only a whole warpgroup can give them up, so
  /// there the producer's warp has three idle ones beside it.
  static constexpr bool moves_registers = Config::threads == 32 * (consumer_warps + 4);

  KERNEL(Config::threads, Config::resident_blocks) void run(const WarpgroupArguments arguments) {
    char* shared = ptx::dynamic_shared<1024>();
    const int warp = ptx::uniform_warp_index();
    typename Pipeline::State pipeline(arguments.ring, shared);
    Pipeline::init_barriers(arguments, warp, pipeline);
    const GemmArguments& product = arguments.product;
    if (warp < consumer_warps) prefetch_inputs(product, 32 * consumer_warps);
    Jobs<Config> jobs(arguments);
    Pipeline::wait_for_barriers(arguments);
    // Otherwise the wait comes only once a thread is ready for its first tile.
    if (product.alpha.on_device != nullptr || product.beta.on_device != nullptr ||
        specialisation().has_scales)
      ptx::wait_for_prior_grid();
    const Scaling<Accumulator> scaling(product, Input{});
    if (scaling.changes_nothing()) return ptx::wait_for_prior_grid();
    if (warp < consumer_warps) {
      if constexpr (moves_registers) ptx::raise_register_limit<232>();
      Consumer::consume_jobs(jobs, arguments, scaling, warp, pipeline, shared);
    } else {
      if constexpr (moves_registers) ptx::lower_register_limit<40>();
      if (Pipeline::is_producer(warp)) {
        jobs.for_each(scaling.has_product, [&](const Job& job) {
          Pipeline::produce(arguments, job.tile, pipeline);
          jobs.look_ahead();
        });
        // Only now, so that the next grid's prefetch fills the time in which memory would be idle.
        ptx::release_next_grid();
        Pipeline::wait_for_neighbour(arguments, pipeline);
      }
    }
  }
};

}  // namespace cublas_lazy::builtin
