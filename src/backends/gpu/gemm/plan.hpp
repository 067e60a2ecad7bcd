// The ways in which a GEMM can be done on a device, and the choice among them. Nothing here calls
// the driver, and the same facts always give the same plan.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "src/backends/gpu/gemm/kernel_table.hpp"
#include "src/backends/gpu/launch/arguments.hpp"
#include "src/backends/gpu/launch/device_facts.hpp"

namespace cublas_lazy::builtin {

struct MatrixFacts {
  int element_bytes;
  bool is_k_major;
  bool is_aligned;  ///< Whether each stored column starts at a multiple of 16 bytes.
  bool suits_tma;   ///< Whether TMA can address it.
  bool is_shared;   ///< By the whole batch, as its stride is 0.
  /// In bytes, of the start of each stored column, up to a line of the cache.
  int alignment = cache_line_bytes;
};

/// Only Hopper's f64 kernels take the last two.
enum class ShapeOfA { general, triangular, symmetric };

struct GemmFacts {
  Precision precision;
  int accumulator_bytes;
  Index m;
  Index n;
  Index k;
  Index batch_count;
  std::array<MatrixFacts, 2> inputs;
  MatrixFacts output;
  bool is_triangle = false;    ///< Whether the tiles of the other one are skipped.
  bool is_fused = false;       ///< Whether it has more than the plain epilogue.
  bool promotes_sums = false;  ///< Of fp8, out of the tensor cores.
  /// Whether TMA can store the result straight from the registers of a warpgroup kernel.
  bool stores_directly = false;
  ShapeOfA shape_of_a = ShapeOfA::general;
  bool may_read_output = false;  ///< Unless beta is known to be 0.

  Index lines_of(size_t input) const { return input == 0 ? m : n; }
  Index batch_count_of(size_t input) const { return inputs[input].is_shared ? 1 : batch_count; }
};

struct Plan {
  const GemmKernel* kernel;
  std::array<bool, 2> packs;  ///< Whether A and B are first copied to an aligned K-major layout.
  Index splits;               ///< Of split-K; 1 for none.
  Index split_depth;

  // For a warpgroup kernel.
  Pairing pairing = Pairing::none;
  bool is_alone = false;  ///< Whether a block takes all of its multiprocessor's shared memory.
  bool shares_tail = false;

  int resident_blocks() const { return is_alone ? 1 : kernel->resident_blocks; }
  int cluster_size() const { return pairing != Pairing::none ? 2 : 1; }
  bool borrows() const { return packs_any() || splits > 1 || shares_tail; }
  bool packs_any() const { return packs[0] || packs[1]; }
  bool is_of(int family, Index its_splits) const {
    return kernel->family == family && splits == its_splits;
  }
};

/// How long a plan takes on the device among other calls, in microseconds.
struct Times {
  double packing;
  double multiplying;
  double reducing;

  // These overlap within `multiplying`.
  double in_blocks;
  double in_memory;
  double in_cache;

  double total() const { return packing + multiplying + reducing; }
};

Times estimate(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan,
               const Speed& speed, const Overheads& costs);

inline Times estimate(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan) {
  return estimate(facts, device, plan, plan.kernel->speed, overheads);
}

/// Whether a device of that tier ever uses it.
bool serves(const GemmKernel& kernel, Tier tier);

/// Those that may compute some product of this precision, with those of the highest tier first.
std::vector<const GemmKernel*> kernels_on(Tier tier, Precision precision);

std::vector<Plan> all_plans(const GemmFacts& facts, const DeviceFacts& device);

/// None if C has more tiles than any grid holds, or if no kernel takes the shape of A.
std::optional<Plan> best_plan(const GemmFacts& facts, const DeviceFacts& device);

/// Among the kernels of a family, with as nearly so many splits as k allows.
std::optional<Plan> best_plan_of(int family, Index splits, const GemmFacts& facts,
                                 const DeviceFacts& device);

}  // namespace cublas_lazy::builtin
