#include "src/backends/gpu/gemm/contest.hpp"

#include "src/backends/gpu/gemm/correction.hpp"

namespace cublas_lazy::builtin {
namespace {

constexpr size_t most_finalists = 12;
/// How much worse than the best estimate a plan's can be, and the plan still win.
constexpr double widest_gap = 1.3;
/// A correction has its own noise, so it must find more than this to overrule the estimate.
constexpr double least_upset = 1.01;

/// Outside a graph, the host takes time for each launch too.
double for_more_launches(const Plan& plan) {
  constexpr double launch_microseconds = 0.3;
  return ((plan.packs_any() ? 1 : 0) + (plan.splits > 1 ? 1 : 0)) * launch_microseconds;
}

}  // namespace

void Contest::enter(const Plan& plan) {
  const Times times = estimate(facts_, device_, plan);
  const double cost = times.total() + for_more_launches(plan);
  const auto is_worse = [&](const Finalist& finalist) { return finalist.cost > cost; };
  finalists_.insert(std::find_if(finalists_.begin(), finalists_.end(), is_worse),
                    {plan, times, cost});
  while (finalists_.size() > most_finalists ||
         finalists_.back().cost > widest_gap * finalists_.front().cost)
    finalists_.pop_back();
}

std::optional<Plan> Contest::winner() const {
  std::optional<Plan> best;
  double to_beat = 0;
  for (const Finalist& finalist : finalists_) {
    const double cost = corrected_time(finalist.times, facts_, device_, finalist.plan) +
                        for_more_launches(finalist.plan);
    if (best && cost >= to_beat) continue;
    to_beat = best ? cost : cost / least_upset;
    best = finalist.plan;
  }
  return best;
}

}  // namespace cublas_lazy::builtin
