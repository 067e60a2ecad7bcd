// How long a plan takes: a count of its waves, slices and bytes, weighed by measured speeds.
#include <algorithm>

#include "src/builtin/blas/gemm_plan.hpp"
#include "src/builtin/device/arguments.hpp"

namespace cublas_lazy::builtin {
namespace {

constexpr double megabyte = 1e6;

double real(Index count) { return static_cast<double>(count); }

/// The time of two things that happen at once, and hinder each other when they are alike.
double overlapped(double one, double other) {
  const auto [shorter, longer] = std::minmax(one, other);
  return longer > 0 ? longer + shorter * shorter / (4 * longer) : 0;
}

double megabytes_of(const GemmFacts& facts, size_t input) {
  return real(facts.lines_of(input)) * real(facts.k) * facts.inputs[input].element_bytes / megabyte;
}

double input_megabytes(const GemmFacts& facts) {
  return megabytes_of(facts, 0) * real(facts.members_of(0)) +
         megabytes_of(facts, 1) * real(facts.members_of(1));
}

Index tiles_across(const GemmFacts& facts, const GemmKernel& kernel) {
  return blocks_for(facts.n, Index{kernel.columns} * kernel.cluster) * kernel.cluster;
}

double blocks_of(const GemmFacts& facts, const Plan& plan) {
  return real(blocks_for(facts.m, plan.kernel->rows) * tiles_across(facts, *plan.kernel)) *
         real(plan.parts) * real(facts.members);
}

double time_to_multiply(const GemmFacts& facts, const Card& card, const Plan& plan,
                        const Speed& speed, const Overheads& costs) {
  const GemmKernel& kernel = *plan.kernel;
  const Index down = blocks_for(facts.m, kernel.rows);
  const Index across = tiles_across(facts, kernel);
  const double copies = real(plan.parts) * real(facts.members);
  const double blocks = blocks_of(facts, plan);
  const Index on_busiest =
      blocks_for(static_cast<Index>(std::min(blocks, 0x1p60)), card.multiprocessors);
  const double waves = real(blocks_for(on_busiest, kernel.resident));

  double slices = real(blocks_for(plan.part_depth, kernel.depth));
  for (const size_t input : {0U, 1U}) {
    if (!plan.packs[input] && !facts.inputs[input].is_aligned) slices *= 1 + speed.unaligned_input;
  }
  const bool is_split = plan.parts > 1;
  const double output = real(facts.m) * real(facts.n) * copies *
                        (is_split ? facts.sum_bytes : facts.output.element_bytes);
  const bool writes_fast =
      is_split ||
      (kernel.method == Method::warpgroup ? facts.output.suits_engine : facts.output.is_aligned);
  const double filled = output / (blocks * kernel.rows * kernel.columns * facts.sum_bytes);
  const double writing = (1 + filled) / 2 + (writes_fast ? 0 : speed.unaligned_output * filled);
  const double busy = real(on_busiest) * (slices * speed.slice + writing * speed.tile);
  const double waiting = waves * (slices * speed.slice_latency + writing * speed.tile_latency);

  const double a = megabytes_of(facts, 0);
  const double b = megabytes_of(facts, 1);
  const double from_memory = input_megabytes(facts) + output / megabyte;
  const double from_cache =
      (a * real(across) / kernel.cluster + b * real(down)) * real(facts.members);
  return speed.start +
         overlapped(overlapped(busy, waiting),
                    overlapped(from_memory * costs.memory_rate, from_cache * costs.cache_rate));
}

/// How many lines of the cache a warp of a direct kernel touches in a step, past the least.
double scattered_reads(const GemmFacts& facts, const GemmKernel& kernel) {
  const auto lines_for = [&](Index elements) {
    return std::min(real(elements * facts.inputs[0].element_bytes) / 128, 1.0);
  };
  const bool a_along_k = facts.inputs[0].runs_along_k;
  const bool b_along_k = facts.inputs[1].runs_along_k;
  if (kernel.depth > 1) {
    return kernel.depth * ((a_along_k ? 0 : lines_for(facts.m)) +
                           (b_along_k ? 0 : kernel.columns * lines_for(facts.n)));
  }
  const double columns_in_a_warp = 32 / real(std::min<Index>(facts.m, 32));
  return lines_for(facts.k) * ((a_along_k ? 32 : columns_in_a_warp) +
                               (b_along_k ? kernel.columns : 1) * columns_in_a_warp);
}

/// Here the penalties for what is unaligned stand for scattered reads and writes.
double time_without_tiles(const GemmFacts& facts, const Card& card, const GemmKernel& kernel,
                          const Speed& speed, const Overheads& costs) {
  const Index jobs = facts.m * blocks_for(facts.n, kernel.columns) * facts.members;
  const Index blocks = blocks_for(jobs, kernel.threads / kernel.depth);
  const Index on_busiest = blocks_for(blocks, card.multiprocessors);
  const double steps = real(blocks_for(facts.k, kernel.depth));
  const double step = speed.slice * (1 + speed.unaligned_input * scattered_reads(facts, kernel));
  const double writing = speed.tile + speed.unaligned_output / real(std::min<Index>(facts.m, 32));
  const double busy = real(on_busiest) * (steps * step + writing);
  const double waiting = real(blocks_for(on_busiest, kernel.resident)) *
                         (steps * speed.slice_latency + speed.tile_latency);
  const double output = real(facts.m * facts.n * facts.members) * facts.output.element_bytes;
  return speed.start + overlapped(overlapped(busy, waiting),
                                  (input_megabytes(facts) + output / megabyte) * costs.memory_rate);
}

double time_to_pack(const GemmFacts& facts, const Card& card, const Plan& plan,
                    const Overheads& costs) {
  double megabytes = 0;
  double blocks = 0;
  for (const size_t input : {0U, 1U}) {
    if (!plan.packs[input]) continue;
    megabytes += megabytes_of(facts, input) * real(facts.members_of(input));
    blocks += real(blocks_for(facts.lines_of(input), pack_side) * blocks_for(facts.k, pack_side) *
                   facts.members_of(input));
  }
  return costs.pack_start +
         overlapped(megabytes * costs.pack_rate, blocks / card.multiprocessors * costs.pack_block);
}

double time_to_merge(const GemmFacts& facts, const Card& card, const Plan& plan,
                     const Overheads& costs) {
  const double sums = real(facts.m * facts.n * facts.members) * real(plan.parts + 2);
  const double steps = real(plan.parts) / real(merge_sharers(facts, card, plan));
  return costs.merge_start + sums * facts.sum_bytes / megabyte * costs.merge_rate +
         steps * costs.merge_step;
}

}  // namespace

bool gains_from_early_start(const GemmFacts& facts, const Card& card, const Plan& plan) {
  constexpr double longest_microseconds = 20;
  const GemmKernel& kernel = *plan.kernel;
  return kernel.method == Method::direct ||
         blocks_of(facts, plan) > (kernel.resident - 1) * card.multiprocessors ||
         time_to_multiply(facts, card, plan, kernel.speed, overheads) < longest_microseconds;
}

double estimate(const GemmFacts& facts, const Card& card, const Plan& plan, const Speed& speed,
                const Overheads& costs) {
  double device = plan.kernel->method == Method::direct
                      ? time_without_tiles(facts, card, *plan.kernel, speed, costs)
                      : time_to_multiply(facts, card, plan, speed, costs);
  double host = costs.launch + (plan.kernel->method == Method::warpgroup ? costs.maps : 0);
  if (plan.packs_any()) {
    device += time_to_pack(facts, card, plan, costs);
    host += costs.launch;
  }
  if (plan.parts > 1) {
    device += time_to_merge(facts, card, plan, costs);
    host += costs.launch;
  }
  if (plan.packs_any() || plan.parts > 1) host += costs.borrowing;
  return overlapped(host, device);
}

}  // namespace cublas_lazy::builtin
