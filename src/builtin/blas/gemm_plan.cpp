#include "src/builtin/blas/gemm_plan.hpp"

#include <algorithm>

namespace cublas_lazy::builtin {
namespace {

/// Beyond it the 32-bit indices of the copy engine, of packing and of merging could overflow.
constexpr double index_limit = 0x1p30;

template <class... Factors>
double product(Factors... factors) {
  return (static_cast<double>(factors) * ...);
}

Index tiles_of(const GemmFacts& facts, const GemmKernel& kernel) {
  return blocks_for(facts.m, kernel.rows) * blocks_for(facts.n, kernel.columns);
}

bool is_superseded(const GemmKernel& kernel, Tier tier) {
  switch (kernel.numbers) {
    case Numbers::f16:
    case Numbers::bf16: return kernel.tier == Tier::portable && tier != Tier::portable;
    case Numbers::f64:
    case Numbers::c64: return kernel.tier != tier;
    default: return false;
  }
}

bool applies(const GemmKernel& kernel, const GemmFacts& facts, const Card& card) {
  if (kernel.method == Method::direct)
    return facts.k <= Index{256} * kernel.depth * kernel.depth && std::min(facts.m, facts.n) <= 32;
  if (kernel.tier > card.tier || is_superseded(kernel, card.tier)) return false;
  if (kernel.method != Method::warpgroup) return true;
  return facts.k > 0 && product(std::max({facts.m, facts.n, facts.k})) < index_limit;
}

/// Whether the kernel can take an input as it lies, and whether it could gain from a packed copy.
std::array<bool, 2> ways_to_read(const GemmKernel& kernel, const GemmFacts& facts, size_t input) {
  if (kernel.tier == Tier::portable) return {true, false};
  const MatrixFacts& matrix = facts.inputs[input];
  const bool uses_engine = kernel.method == Method::warpgroup;
  const bool needs_turning = kernel.numbers == Numbers::i8 ||
                             (uses_engine && (kernel.numbers == Numbers::tf32 ||
                                              (kernel.numbers == Numbers::ctf32 && input == 1)));
  const bool is_awkward = !(uses_engine ? matrix.suits_engine : matrix.is_aligned) ||
                          (needs_turning && !matrix.runs_along_k);
  return {kernel.along_k[input] == matrix.runs_along_k && (!uses_engine || matrix.suits_engine),
          kernel.along_k[input] && is_awkward && (uses_engine || matrix.element_bytes <= 4) &&
              facts.k > 0};
}

bool fits(const GemmFacts& facts, const Card& card, const Plan& plan) {
  const GemmKernel& kernel = *plan.kernel;
  const double tiles =
      product(blocks_for(facts.m, kernel.rows), blocks_for(facts.n, kernel.columns));
  const bool numbers_all_jobs =
      kernel.method == Method::warpgroup || kernel.method == Method::direct;
  if (product(tiles, numbers_all_jobs ? product(plan.parts, facts.members) : 1) >= index_limit)
    return false;
  for (const size_t input : {0U, 1U}) {
    if (plan.packs[input] &&
        product(facts.lines_of(input) + 63, facts.k + 63, facts.members_of(input)) >= 0x1p40)
      return false;
  }
  const bool borrows = plan.packs_any() || plan.parts > 1;
  return shared_bytes_of(plan) <= card.shared_bytes &&
         (!borrows || scratch_offsets(facts, plan).back() <= card.scratch_bytes);
}

/// Splits that fill the multiprocessors, or that even out the last wave of tiles.
template <class Visit>
void for_each_split(const GemmFacts& facts, const Card& card, Plan plan, Visit visit) {
  const GemmKernel& kernel = *plan.kernel;
  if (kernel.method == Method::direct) return;
  const Index slices = blocks_for(facts.k, kernel.depth);
  if (slices < 2 || facts.members > most_in_grid_y_or_z || product(facts.m, facts.n) >= index_limit)
    return;
  const Index blocks = tiles_of(facts, kernel) * facts.members;
  const Index processors = card.multiprocessors;
  if (blocks >= 3 * processors * kernel.resident) return;
  std::array<Index, 7> counts{2,
                              3,
                              4,
                              processors / 2 / blocks,
                              processors / blocks,
                              2 * processors / blocks,
                              processors * kernel.resident / blocks};
  std::sort(counts.begin(), counts.end());
  for (const Index count : counts) {
    if (count <= plan.parts || count > most_in_grid_y_or_z) continue;
    const Index slices_in_a_part = blocks_for(slices, count);
    const Index parts = blocks_for(slices, slices_in_a_part);
    if (parts == plan.parts) continue;
    plan.parts = parts;
    plan.part_depth = slices_in_a_part * kernel.depth;
    if (fits(facts, card, plan)) visit(plan);
  }
}

template <class Visit>
void for_each_whole_plan_in(Numbers numbers, const GemmFacts& facts, const Card& card,
                            Visit visit) {
  for (const GemmKernel& kernel : gemm_kernels_for(numbers)) {
    if (!applies(kernel, facts, card)) continue;
    const std::array<bool, 2> a = ways_to_read(kernel, facts, 0);
    const std::array<bool, 2> b = ways_to_read(kernel, facts, 1);
    for (size_t choice = 0; choice < (card.scratch_bytes > 0 ? 4 : 1); ++choice) {
      const Plan plan{&kernel, {choice % 2 == 1, choice / 2 == 1}, 1, facts.k};
      if (a[choice % 2] && b[choice / 2] && fits(facts, card, plan)) visit(plan);
    }
  }
}

/// Every plan that leaves the sums whole. TF32 is a permission, so full precision competes with it.
template <class Visit>
void for_each_whole_plan(const GemmFacts& facts, const Card& card, Visit visit) {
  for_each_whole_plan_in(facts.numbers, facts, card, visit);
  if (facts.numbers == Numbers::tf32) for_each_whole_plan_in(Numbers::f32, facts, card, visit);
  if (facts.numbers == Numbers::ctf32) for_each_whole_plan_in(Numbers::c32, facts, card, visit);
}

}  // namespace

std::array<Index, 4> scratch_offsets(const GemmFacts& facts, const Plan& plan) {
  constexpr Index alignment = 256;
  std::array<Index, 4> offsets{};
  const auto add = [&](size_t area, Index length, Index columns, int element_bytes) {
    const Index bytes = padded(length, element_bytes) * columns * element_bytes;
    offsets[area + 1] = offsets[area] + (bytes + alignment - 1) / alignment * alignment;
  };
  for (const size_t input : {0U, 1U}) {
    add(input, facts.k, plan.packs[input] ? facts.lines_of(input) * facts.members_of(input) : 0,
        facts.inputs[input].element_bytes);
  }
  add(2, facts.m, plan.parts > 1 ? facts.n * facts.members * plan.parts : 0, facts.sum_bytes);
  return offsets;
}

int shared_bytes_of(const Plan& plan) {
  const GemmKernel& kernel = *plan.kernel;
  if (kernel.method != Method::tensor)
    return kernel.stages * kernel.stage_bytes + kernel.other_bytes;
  const Index stages = std::min<Index>(kernel.stages, blocks_for(plan.part_depth, kernel.depth));
  return std::max(kernel.other_bytes, static_cast<int>(stages) * kernel.stage_bytes);
}

Index merge_sharers(const GemmFacts& facts, const Card& card, const Plan& plan) {
  const Index enough_threads = Index{512} * card.multiprocessors;
  Index sharers = 1;
  while (sharers < 32 && sharers * 8 <= plan.parts &&
         facts.m * facts.n * facts.members * sharers < enough_threads) {
    sharers *= 2;
  }
  return sharers;
}

std::vector<Plan> all_plans(const GemmFacts& facts, const Card& card) {
  std::vector<Plan> plans;
  for_each_whole_plan(facts, card, [&](const Plan& whole) {
    plans.push_back(whole);
    for_each_split(facts, card, whole, [&](const Plan& split) { plans.push_back(split); });
  });
  return plans;
}

std::optional<Plan> best_plan(const GemmFacts& facts, const Card& card) {
  std::optional<Plan> best;
  double least = 0;
  const auto weigh = [&](const Plan& plan) {
    const double time = estimate(facts, card, plan, plan.kernel->speed, overheads);
    if (best && time >= least) return;
    best = plan;
    least = time;
  };
  Card without_scratch = card;
  without_scratch.scratch_bytes = 0;
  for_each_whole_plan(facts, without_scratch, weigh);
  // A short call is not kept waiting for plans that the host alone would take longer to queue.
  if (best && least <= 2 * overheads.launch + overheads.borrowing) return best;
  for_each_whole_plan(facts, card, [&](const Plan& whole) {
    if (whole.packs_any()) weigh(whole);
    for_each_split(facts, card, whole, weigh);
  });
  return best;
}

}  // namespace cublas_lazy::builtin
