// How long a plan takes: a count of its waves, slices and bytes, weighed by measured speeds.
#include <algorithm>

#include "src/backends/gpu/gemm/plan.hpp"
#include "src/backends/gpu/launch/arguments.hpp"

namespace cublas_lazy::builtin {
namespace {

constexpr double megabyte = 1e6;

double real(Index count) { return static_cast<double>(count); }

/// A smooth maximum, for two things that overlap: up to a quarter more if they take equally long.
double overlapped(double one, double other) {
  const auto [shorter, longer] = std::minmax(one, other);
  return longer > 0 ? longer + shorter * shorter / (4 * longer) : 0;
}

double megabytes_of(const GemmFacts& facts, size_t input) {
  return real(facts.lines_of(input)) * real(facts.k) * facts.inputs[input].element_bytes / megabyte;
}

double input_megabytes(const GemmFacts& facts) {
  return megabytes_of(facts, 0) * real(facts.batch_count_of(0)) +
         megabytes_of(facts, 1) * real(facts.batch_count_of(1));
}

Index tiles_across(const GemmFacts& facts, const GemmKernel& kernel) {
  return blocks_for(facts.n, Index{kernel.tile_n} * kernel.cluster_size) * kernel.cluster_size;
}

double blocks_of(const GemmFacts& facts, const Plan& plan) {
  return real(computed_tiles(facts, blocks_for(facts.m, plan.kernel->tile_m),
                             tiles_across(facts, *plan.kernel))) *
         real(plan.splits) * real(facts.batch_count);
}

double time_to_multiply(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan,
                        const Speed& speed, const Overheads& costs) {
  const GemmKernel& kernel = *plan.kernel;
  const Index down = blocks_for(facts.m, kernel.tile_m);
  const Index across = tiles_across(facts, kernel);
  const double copies = real(plan.splits) * real(facts.batch_count);
  const double blocks = blocks_of(facts, plan);
  const Index on_busiest =
      blocks_for(static_cast<Index>(std::min(blocks, 0x1p60)), device.multiprocessors);
  const double waves = real(blocks_for(on_busiest, kernel.resident_blocks));

  double slices = real(blocks_for(plan.split_depth, kernel.tile_k));
  for (const size_t input : {0U, 1U}) {
    if (!plan.packs[input] && !facts.inputs[input].is_aligned) slices *= 1 + speed.unaligned_input;
  }
  const bool is_split = plan.splits > 1;
  const double share = real(computed_tiles(facts, down, across)) / real(down) / real(across);
  const double output = real(facts.m) * real(facts.n) * share * copies *
                        (is_split ? facts.accumulator_bytes : facts.output.element_bytes);
  const bool writes_fast =
      is_split ||
      (kernel.method == Method::warpgroup ? facts.output.suits_tma : facts.output.is_aligned);
  const double filled = output / (blocks * kernel.tile_m * kernel.tile_n * facts.accumulator_bytes);
  const double writing = (1 + filled) / 2 + (writes_fast ? 0 : speed.unaligned_output * filled);
  const double busy = real(on_busiest) * (slices * speed.slice + writing * speed.tile);
  const double waiting = waves * (slices * speed.slice_latency + writing * speed.tile_latency);

  const double a = megabytes_of(facts, 0);
  const double b = megabytes_of(facts, 1);
  const double from_memory = input_megabytes(facts) + output / megabyte;
  const double from_cache =
      (a * real(across) / kernel.cluster_size + b * real(down)) * share * real(facts.batch_count);
  return speed.start +
         overlapped(overlapped(busy, waiting),
                    overlapped(from_memory * costs.memory_rate, from_cache * costs.cache_rate));
}

/// The extra cache lines that a warp of a direct kernel touches in a step, for want of coalescing.
double scattered_reads(const GemmFacts& facts, const GemmKernel& kernel) {
  const auto lines_for = [&](Index elements) {
    return std::min(real(elements * facts.inputs[0].element_bytes) / 128, 1.0);
  };
  const bool a_is_k_major = facts.inputs[0].is_k_major;
  const bool b_is_k_major = facts.inputs[1].is_k_major;
  if (kernel.tile_k > 1) {
    return kernel.tile_k * ((a_is_k_major ? 0 : lines_for(facts.m)) +
                            (b_is_k_major ? 0 : kernel.tile_n * lines_for(facts.n)));
  }
  const double columns_in_a_warp = 32 / real(std::min<Index>(facts.m, 32));
  return lines_for(facts.k) * ((a_is_k_major ? 32 : columns_in_a_warp) +
                               (b_is_k_major ? kernel.tile_n : 1) * columns_in_a_warp);
}

/// For a direct kernel, whose `unaligned` penalties stand for uncoalesced reads and writes.
double time_without_tiles(const GemmFacts& facts, const DeviceFacts& device,
                          const GemmKernel& kernel, const Speed& speed, const Overheads& costs) {
  const Index jobs = facts.m * blocks_for(facts.n, kernel.tile_n) * facts.batch_count;
  const Index blocks = blocks_for(jobs, kernel.threads / kernel.tile_k);
  const Index on_busiest = blocks_for(blocks, device.multiprocessors);
  const double steps = real(blocks_for(facts.k, kernel.tile_k));
  const double step = speed.slice * (1 + speed.unaligned_input * scattered_reads(facts, kernel));
  const double writing = speed.tile + speed.unaligned_output / real(std::min<Index>(facts.m, 32));
  const double busy = real(on_busiest) * (steps * step + writing);
  const double waiting = real(blocks_for(on_busiest, kernel.resident_blocks)) *
                         (steps * speed.slice_latency + speed.tile_latency);
  const double output = real(facts.m * facts.n * facts.batch_count) * facts.output.element_bytes;
  return speed.start + overlapped(overlapped(busy, waiting),
                                  (input_megabytes(facts) + output / megabyte) * costs.memory_rate);
}

double time_to_pack(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan,
                    const Overheads& costs) {
  double megabytes = 0;
  double blocks = 0;
  for (const size_t input : {0U, 1U}) {
    if (!plan.packs[input]) continue;
    megabytes += megabytes_of(facts, input) * real(facts.batch_count_of(input));
    blocks += real(blocks_for(facts.lines_of(input), pack_side) * blocks_for(facts.k, pack_side) *
                   facts.batch_count_of(input));
  }
  return costs.pack_start + overlapped(megabytes * costs.pack_rate,
                                       blocks / device.multiprocessors * costs.pack_block);
}

double time_to_reduce(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan,
                      const Overheads& costs) {
  const double sums = real(facts.m * facts.n * facts.batch_count) * real(plan.splits + 2);
  const double steps =
      real(plan.splits) / real(reduction_threads_per_element(facts.m * facts.n * facts.batch_count,
                                                             plan.splits, device));
  return costs.reduction_start + sums * facts.accumulator_bytes / megabyte * costs.reduction_rate +
         steps * costs.reduction_step;
}

}  // namespace

float waves_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan) {
  const GemmKernel& kernel = *plan.kernel;
  const int jobs_in_a_block = kernel.method == Method::direct ? kernel.threads / kernel.tile_k : 1;
  return static_cast<float>(blocks_of(facts, plan) / jobs_in_a_block / device.multiprocessors /
                            kernel.resident_blocks);
}

bool gains_from_dependent_launch(const GemmFacts& facts, const DeviceFacts& device,
                                 const Plan& plan) {
  constexpr double longest_microseconds = 20;
  const GemmKernel& kernel = *plan.kernel;
  return kernel.method == Method::direct ||
         blocks_of(facts, plan) > (kernel.resident_blocks - 1) * device.multiprocessors ||
         time_to_multiply(facts, device, plan, kernel.speed, overheads) < longest_microseconds;
}

double estimate(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan,
                const Speed& speed, const Overheads& costs) {
  double on_device = plan.kernel->method == Method::direct
                         ? time_without_tiles(facts, device, *plan.kernel, speed, costs)
                         : time_to_multiply(facts, device, plan, speed, costs);
  double on_host = costs.launch + (plan.kernel->method == Method::warpgroup ? costs.maps : 0);
  if (plan.packs_any()) {
    on_device += time_to_pack(facts, device, plan, costs);
    on_host += costs.launch;
  }
  if (plan.splits > 1) {
    on_device += time_to_reduce(facts, device, plan, costs);
    on_host += costs.launch;
  }
  if (plan.packs_any() || plan.splits > 1) on_host += costs.borrowing;
  return overlapped(on_host, on_device);
}

}  // namespace cublas_lazy::builtin
