#include "src/backends/gpu/gemm/plan.hpp"

#include <algorithm>

#include "src/backends/gpu/gemm/contest.hpp"
#include "src/backends/gpu/gemm/geometry.hpp"

namespace cublas_lazy::builtin {
namespace {

/// Beyond it the 32-bit indices of TMA, of packing and of the split-K reduction could overflow.
constexpr double index_limit = 0x1p30;

template <class... Factors>
double product(Factors... factors) {
  return (static_cast<double>(factors) * ...);
}

bool is_superseded(const GemmKernel& kernel, Tier tier) {
  if (kernel.tier == Tier::volta || kernel.tier == Tier::turing) return kernel.tier != tier;
  const bool is_scalar = kernel.tier == Tier::portable;
  switch (kernel.precision) {
    case Precision::f16: return is_scalar && tier != Tier::portable;
    case Precision::bf16: return is_scalar && tier >= Tier::tensor;
    default: return kernel.is_f64() && tier >= Tier::tensor && kernel.tier != tier;
  }
}

/// TF32 is a permission, so full precision competes with it.
GemmKernels exact_rivals_of(Precision precision) {
  if (precision == Precision::tf32) return gemm_kernels_for(Precision::f32);
  return precision == Precision::ctf32 ? gemm_kernels_for(Precision::c32) : GemmKernels{};
}

bool suits_direct(const GemmKernel& kernel, const GemmFacts& facts) {
  if (facts.is_fused || facts.k > Index{256} * kernel.tile_k * kernel.tile_k) return false;
  if (kernel.tile_n <= 2) return facts.n == kernel.tile_n;
  if (kernel.tile_n > 4 && (facts.n <= 4 || facts.k > 32)) return false;
  return std::min({facts.m, facts.n, 4 * facts.k}) <= 32;
}

bool suits_warps(const GemmFacts& facts) {
  if (facts.is_fused || facts.is_triangle || facts.promotes_sums) return false;
  const Index thinner_side = std::min(facts.m, facts.n);
  // Complex TF32 has few other tiles.
  if (facts.precision == Precision::ctf32) return thinner_side <= 160;
  return facts.batch_count > 1 && thinner_side <= 64;
}

bool applies(const GemmKernel& kernel, const GemmFacts& facts, const DeviceFacts& device) {
  if (!serves(kernel, device.tier)) return false;
  // A stage holds A the same way in both layouts only if it has all its rows.
  if (facts.shape_of_a != ShapeOfA::general && (!kernel.is_wide() || facts.m < kernel.tile_m))
    return false;
  if (kernel.method == Method::direct) return suits_direct(kernel, facts);
  if (kernel.method == Method::warp) return suits_warps(facts);
  if (kernel.method == Method::vector)
    return !facts.is_fused && !facts.is_triangle && facts.n == 1 &&
           kernel.is_k_major[0] == facts.inputs[0].is_k_major;
  if (kernel.method != Method::warpgroup) return true;
  if (kernel.is_f64() &&
      (facts.is_fused || (facts.output.element_bytes == 16 && !facts.output.suits_tma)))
    return false;
  if (facts.promotes_sums && !can_promote_tile(kernel.tile_m, kernel.tile_n)) return false;
  const bool takes_triangles =
      kernel.is_f64() && kernel.tile_m == kernel.tile_n && facts.m == facts.n;
  return (!facts.is_triangle || takes_triangles) && facts.k > 0 &&
         product(std::max({facts.m, facts.n, facts.k})) < index_limit;
}

/// Whether the kernel can take an input as it lies, and whether it could gain from a packed copy.
std::array<bool, 2> ways_to_read(const GemmKernel& kernel, const GemmFacts& facts, size_t input) {
  const MatrixFacts& matrix = facts.inputs[input];
  if (!kernel.uses_tensor_cores()) {
    const bool has_floats =
        kernel.precision == Precision::f32 || kernel.precision == Precision::c32;
    return {true, has_floats && kernel.is_tiled() && kernel.tier == Tier::portable &&
                      !matrix.is_aligned && facts.k > 0};
  }
  if (kernel.method == Method::warp || (kernel.is_f64() && kernel.method == Method::tensor))
    return {true, false};
  const bool uses_tma = kernel.method == Method::warpgroup;
  const bool needs_transposing =
      matrix.element_bytes == 1 || kernel.precision == Precision::ci8 ||
      (uses_tma &&
       (kernel.precision == Precision::tf32 ||
        (kernel.precision == Precision::ctf32 && (input == 1 || !kernel.is_k_major[1]))));
  const bool is_awkward = !(uses_tma ? matrix.suits_tma : matrix.is_aligned) ||
                          (needs_transposing && !matrix.is_k_major);
  return {kernel.is_k_major[input] == matrix.is_k_major && (!uses_tma || matrix.suits_tma),
          kernel.is_k_major[input] && is_awkward && matrix.element_bytes <= (uses_tma ? 8 : 4) &&
              facts.k > 0 && (input == 1 || facts.shape_of_a == ShapeOfA::general)};
}

bool fits(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan) {
  const GemmKernel& kernel = *plan.kernel;
  const double tiles =
      product(blocks_for(facts.m, kernel.tile_m), blocks_for(facts.n, kernel.tile_n));
  const bool indexes_all_jobs = kernel.method == Method::warpgroup || kernel.shares_blocks();
  if (product(tiles, indexes_all_jobs ? product(plan.splits, facts.batch_count) : 1) >= index_limit)
    return false;
  for (const size_t input : {0U, 1U}) {
    if (plan.packs[input] &&
        product(facts.lines_of(input) + 63, facts.k + 63, facts.batch_count_of(input)) >= 0x1p40)
      return false;
  }
  return shared_bytes_of(facts, device, plan) <= device.shared_bytes &&
         (!plan.borrows() || scratch_offsets(facts, device, plan).back() <= device.scratch_bytes);
}

/// Tensor cores add int8 in int32, and only the splits' totals are added in f32.
bool could_overflow(const Plan& plan) {
  const GemmKernel& kernel = *plan.kernel;
  const Index terms = kernel.precision == Precision::ci8   ? 2
                      : kernel.precision == Precision::i8f ? 1
                                                           : 0;
  return kernel.uses_tensor_cores() && product(terms, plan.split_depth) >= 0x1p17;
}

bool can_split(const GemmFacts& facts, const GemmKernel& kernel) {
  // A warp gets through a few slices sooner than a reduction would start.
  const int least_slices = kernel.method == Method::warp ? 4 : 1;
  return kernel.method != Method::direct && facts.k > Index{least_slices} * kernel.tile_k &&
         facts.batch_count <= most_in_grid_y_or_z && product(facts.m, facts.n) < index_limit;
}

/// Into whole slices, and so perhaps into fewer.
Plan split_into(Index count, const GemmFacts& facts, Plan plan) {
  const Index slices = blocks_for(facts.k, plan.kernel->tile_k);
  const Index slices_in_a_split = blocks_for(slices, count);
  plan.splits = blocks_for(slices, slices_in_a_split);
  plan.split_depth = slices_in_a_split * plan.kernel->tile_k;
  return plan;
}

/// The split-K plans that fill the multiprocessors, or that even out the last wave of tiles.
template <class Visit>
void for_each_split(const GemmFacts& facts, const DeviceFacts& device, Plan plan, Visit visit) {
  const GemmKernel& kernel = *plan.kernel;
  if (!can_split(facts, kernel)) return;
  const Index blocks = tile_grid_of(facts, plan).computed * plan.cluster_size() * facts.batch_count;
  const Index processors = Index{device.multiprocessors} * kernel.tiles_in_block();
  const Index slots = processors * plan.resident_blocks();
  if (blocks >= 3 * slots) return;
  std::array<Index, 8> counts{
      2,
      3,
      4,
      processors / 2 / blocks,
      processors / blocks,
      2 * processors / blocks,
      slots / blocks,
      kernel.method != Method::warpgroup && slots < 4 * blocks ? 3 * slots / blocks : 0};
  std::sort(counts.begin(), counts.end());
  for (const Index count : counts) {
    if (count <= plan.splits || count > most_in_grid_y_or_z) continue;
    const Plan split = split_into(count, facts, plan);
    if (split.splits == plan.splits) continue;
    plan = split;
    if (fits(facts, device, plan)) visit(plan);
  }
}

/// The ways to lay a warpgroup kernel's blocks out on the device.
template <class Visit>
void for_each_arrangement(const GemmFacts& facts, const DeviceFacts& device, Plan plan,
                          Visit visit) {
  const GemmKernel& kernel = *plan.kernel;
  if (kernel.method != Method::warpgroup) return visit(plan);
  const Index tiles = tile_grid_of(facts, plan).computed * facts.batch_count;
  for (const Pairing pairing : {Pairing::none, Pairing::shares_a, Pairing::shares_b}) {
    if ((pairing == Pairing::shares_a && facts.n <= kernel.tile_n) ||
        (pairing == Pairing::shares_b && facts.m <= kernel.tile_m))
      continue;
    // f64 takes too long over a slice to be held up by L2.
    if (pairing != Pairing::none && kernel.is_f64()) return;
    plan.pairing = pairing;
    for (const bool is_alone : {false, true}) {
      plan.is_alone = is_alone;
      if (!is_alone || (kernel.resident_blocks > 1 && tiles <= device.multiprocessors)) visit(plan);
    }
  }
}

/// The other ways to share k out: split-K, and stream-K for the last wave.
template <class Visit>
void for_each_sharing(const GemmFacts& facts, const DeviceFacts& device, Plan plan, Visit visit) {
  for_each_split(facts, device, plan, visit);
  plan.shares_tail = plan.kernel->method == Method::warpgroup &&
                     (facts.stores_directly || plan.kernel->is_f64()) &&
                     plan.resident_blocks() == 1 && facts.shape_of_a != ShapeOfA::triangular;
  if (tail_of(facts, device, plan).tiles > 0 && fits(facts, device, plan)) visit(plan);
}

template <class Visit>
void for_each_unsplit_plan_by(const GemmKernel& kernel, const GemmFacts& facts,
                              const DeviceFacts& device, Visit visit) {
  if (!applies(kernel, facts, device)) return;
  const std::array<bool, 2> a = ways_to_read(kernel, facts, 0);
  const std::array<bool, 2> b = ways_to_read(kernel, facts, 1);
  for (size_t choice = 0; choice < (device.scratch_bytes > 0 ? 4 : 1); ++choice) {
    const Plan plan{&kernel, {choice % 2 == 1, choice / 2 == 1}, 1, facts.k};
    if (a[choice % 2] && b[choice / 2] && fits(facts, device, plan))
      for_each_arrangement(facts, device, plan, visit);
  }
}

template <class Visit>
void for_each_kernel(Precision precision, Visit visit) {
  for (const GemmKernels group : {gemm_kernels_for(precision), exact_rivals_of(precision)}) {
    for (const GemmKernel& kernel : group) visit(kernel);
  }
}

template <class Visit>
void for_each_plan(const GemmFacts& facts, const DeviceFacts& device, Visit visit) {
  const auto visit_if_exact = [&](const Plan& plan) {
    if (!could_overflow(plan)) visit(plan);
  };
  for_each_kernel(facts.precision, [&](const GemmKernel& kernel) {
    for_each_unsplit_plan_by(kernel, facts, device, [&](const Plan& unsplit) {
      visit_if_exact(unsplit);
      for_each_sharing(facts, device, unsplit, visit_if_exact);
    });
  });
}

}  // namespace

bool serves(const GemmKernel& kernel, Tier tier) {
  return kernel.tier <= tier && !(kernel.is_tiled() && is_superseded(kernel, tier));
}

std::vector<const GemmKernel*> kernels_on(Tier tier, Precision precision) {
  std::vector<const GemmKernel*> found;
  for (const Tier its_tier :
       {Tier::hopper, Tier::tensor, Tier::turing, Tier::volta, Tier::portable}) {
    for_each_kernel(precision, [&](const GemmKernel& kernel) {
      if (kernel.tier == its_tier && serves(kernel, tier)) found.push_back(&kernel);
    });
  }
  return found;
}

std::vector<Plan> all_plans(const GemmFacts& facts, const DeviceFacts& device) {
  std::vector<Plan> plans;
  for_each_plan(facts, device, [&](const Plan& plan) { plans.push_back(plan); });
  return plans;
}

std::optional<Plan> best_plan(const GemmFacts& facts, const DeviceFacts& device) {
  Contest contest(facts, device);
  for_each_plan(facts, device, [&](const Plan& plan) { contest.enter(plan); });
  return contest.winner();
}

std::optional<Plan> best_plan_of(int family, Index splits, const GemmFacts& facts,
                                 const DeviceFacts& device) {
  Contest contest(facts, device);
  for_each_kernel(facts.precision, [&](const GemmKernel& kernel) {
    if (kernel.family != family) return;
    if (splits > 1 && (!can_split(facts, kernel) || splits > most_in_grid_y_or_z)) return;
    for_each_unsplit_plan_by(kernel, facts, device, [&](const Plan& unsplit) {
      const Plan plan = splits > 1 ? split_into(splits, facts, unsplit) : unsplit;
      if (could_overflow(plan)) return;
      if (fits(facts, device, plan)) contest.enter(plan);
      if (splits > 1) return;
      for_each_sharing(facts, device, plan, [&](const Plan& shared) {
        if (shared.shares_tail) contest.enter(shared);
      });
    });
  });
  return contest.winner();
}

}  // namespace cublas_lazy::builtin
