#include "src/backends/gpu/gemm/traits.hpp"

#include <cmath>

#include "src/backends/gpu/gemm/geometry.hpp"

namespace cublas_lazy::builtin {
namespace {

/// Nearly log2, without libm.
template <class Number>
float octaves(Number number) {
  int exponent = 0;
  const double fraction = 2 * std::frexp(static_cast<double>(number), &exponent) - 1;
  return static_cast<float>(exponent - 1 + fraction * (4 - fraction) / 3);
}

template <class Part, class Whole>
float share(Part part, Whole whole) {
  return static_cast<float>(static_cast<double>(part) / static_cast<double>(whole));
}

float flag(bool holds) { return holds ? 1 : 0; }

}  // namespace

Traits traits_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan,
                 const Times& times) {
  const GemmKernel& kernel = *plan.kernel;
  const auto& [a, b] = facts.inputs;
  const TileGrid grid = tile_grid_of(facts, plan);
  const double all_blocks = block_count_of(facts, plan, grid);
  const double blocks = all_blocks / device.multiprocessors;
  const Index busiest = on_busiest_multiprocessor(all_blocks, device);
  const Index waves = blocks_for(busiest, plan.resident_blocks());
  const auto places = static_cast<double>(waves * plan.resident_blocks());
  const Index depth = std::max<Index>(plan.split_depth, 1);
  const auto filled = [](Index length, int side) {
    return share(length, rounded_up(length, side));
  };
  const auto alignment = [&](size_t input) {
    return plan.packs[input] ? cache_line_bytes : facts.inputs[input].alignment;
  };
  const double total = times.total();
  return {
      // The product.
      octaves(facts.m), octaves(facts.n), octaves(std::max<Index>(facts.k, 1)),
      octaves(facts.batch_count), octaves(a.element_bytes), octaves(facts.accumulator_bytes),
      flag(a.is_k_major), flag(b.is_k_major), octaves(alignment(0)), octaves(alignment(1)),
      octaves(facts.output.alignment), flag(alignment(0) < chunk_bytes),
      flag(alignment(1) < chunk_bytes), flag(!facts.output.is_aligned && plan.splits == 1),
      // The kernel.
      flag(kernel.method == Method::direct), flag(kernel.method == Method::vector),
      flag(kernel.method == Method::portable), flag(kernel.method == Method::tensor),
      flag(kernel.method == Method::warpgroup), flag(kernel.tier == Tier::portable),
      flag(kernel.is_f64()), octaves(kernel.tile_m), octaves(kernel.tile_n),
      octaves(kernel.tile_k * a.element_bytes), octaves(kernel.threads),
      octaves(kernel.resident_blocks),
      // The plan.
      flag(plan.packs[0]), flag(plan.packs[1]), flag(plan.splits > 1), octaves(plan.splits),
      flag(plan.pairing == Pairing::shares_a), flag(plan.pairing == Pairing::shares_b),
      flag(plan.is_alone), flag(plan.shares_tail),
      // How it fills its tiles, and the device.
      filled(facts.m, kernel.tile_m), filled(facts.n, kernel.tile_n), filled(depth, kernel.tile_k),
      octaves(blocks_for(depth, kernel.tile_k)), octaves(grid.down), octaves(grid.across),
      octaves(blocks), octaves(waves), share(blocks, busiest), share(blocks, places),
      share(places - blocks, plan.resident_blocks()), flag(even_share_of(facts, device, plan) > 0),
      // What its time goes to.
      octaves(total), share(times.packing, total), share(times.reducing, total),
      share(times.in_blocks, total), share(times.in_memory, total), share(times.in_cache, total)};
}

}  // namespace cublas_lazy::builtin
