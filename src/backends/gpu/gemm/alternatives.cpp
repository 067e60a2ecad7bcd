#include "src/backends/gpu/gemm/alternatives.hpp"

#include <map>

#include "src/backends/gpu/gemm/call.hpp"
#include "src/backends/gpu/gemm/plan_cache.hpp"

namespace cublas_lazy::builtin {
namespace {

blas::KernelFamily family_of(const GemmKernel& kernel) {
  return {kernel.family,
          kernel.tile_m,
          kernel.tile_n,
          kernel.uses_tensor_cores(),
          kernel.precision == Precision::tf32 || kernel.precision == Precision::ctf32,
          kernel.method != Method::direct,
          kernel.is_tiled()};
}

blas::Alternative as_alternative(GemmCall& call, const Plan& plan) {
  // A workspace without room for the sums of a bias gradient leaves the call to borrow its own.
  const Index bytes = std::min(call.scratch_bytes(plan), call.device().scratch_bytes);
  return {
      {family_of(*plan.kernel), plan.splits}, bytes, waves_of(call.facts(), call.device(), plan)};
}

}  // namespace

std::vector<blas::KernelFamily> kernel_families_for(const FusedProduct& problem) {
  GemmCall call(problem, {});
  std::vector<blas::KernelFamily> families;
  for (const GemmKernel* kernel : kernels_on(call.device().tier, call.facts().precision)) {
    const auto is_its = [&](const blas::KernelFamily& listed) {
      return listed.id == kernel->family;
    };
    if (std::none_of(families.begin(), families.end(), is_its))
      families.push_back(family_of(*kernel));
  }
  return families;
}

std::vector<blas::Alternative> list_alternatives(const FusedProduct& problem, bool lists_all,
                                                 const blas::Queue& queue) {
  GemmCall call(problem, queue);
  const std::optional<Plan> best = cached_best_plan(call.facts(), call.device());
  if (!best) return {};
  std::vector<blas::Alternative> alternatives{as_alternative(call, *best)};
  if (!lists_all) return alternatives;

  std::multimap<double, Plan> by_time;
  for (const Plan& plan : all_plans(call.facts(), call.device()))
    by_time.emplace(call.time_of(plan), plan);
  for (const auto& timed : by_time) {
    const Plan& plan = timed.second;
    const auto is_same = [&](const blas::Alternative& listed) {
      return plan.is_of(listed.algorithm.family.id, listed.algorithm.splits);
    };
    if (std::none_of(alternatives.begin(), alternatives.end(), is_same))
      alternatives.push_back(as_alternative(call, plan));
  }
  return alternatives;
}

std::optional<blas::Alternative> alternative_for(const FusedProduct& problem,
                                                 const blas::Algorithm& algorithm,
                                                 const blas::Queue& queue) {
  GemmCall call(problem, queue);
  const std::optional<Plan> plan =
      best_plan_of(algorithm.family.id, algorithm.splits, call.facts(), call.device());
  if (!plan) return std::nullopt;
  return as_alternative(call, *plan);
}

}  // namespace cublas_lazy::builtin
