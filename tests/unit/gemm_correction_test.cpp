// Replays the tuner's timings. It fails where the estimate or the traits have changed, and
// tools/fit-speeds has not run since.
#include <gtest/gtest.h>

#include <cmath>
#include <sstream>

#include "src/backends/gpu/gemm/contest.hpp"
#include "src/backends/gpu/launch/xz.hpp"
#include "tests/support/files.hpp"
#include "tests/support/this_build.hpp"
#include "tools/tuner/trial.hpp"

namespace cublas_lazy::builtin {
namespace {

/// The speed of the plan that wins at a tier, where that of the fastest is 1.
double share_of_best(tuner::Trial trial, Tier tier) {
  trial.device.tier = tier;
  Contest contest(trial.facts, trial.device);
  for (const auto& [plan, time] : trial.times) contest.enter(plan);
  const auto choices_of = [](const Plan& plan) {
    return std::tuple(plan.kernel, plan.packs, plan.splits, plan.pairing, plan.is_alone,
                      plan.shares_tail);
  };
  const auto winner = choices_of(*contest.winner());
  double best = HUGE_VAL, chosen = 0;
  for (const auto& [plan, time] : trial.times) {
    best = std::min(best, time);
    if (choices_of(plan) == winner) chosen = time;
  }
  return best / chosen;
}

TEST(GemmCorrection, ItWinsBackMuchOfWhatTheEstimatesLose) {
  const auto file = test::fs::path(test::source_folder) / "tools/tuner/timings/h100-hopper.xz";
  std::istringstream lines(unpack_xz(test::read_file(file)).value());
  double corrected_loss = 0, estimated_loss = 0;
  int products = 0, number = 0;
  for (std::string line; std::getline(lines, line);) {
    if (++number % 10 != 0) continue;
    const tuner::Trial trial = tuner::trial_in(line);
    corrected_loss += 1 - share_of_best(trial, Tier::hopper);
    // The estimate does not depend on the tier, and only Hopper's is corrected.
    estimated_loss += 1 - share_of_best(trial, Tier::tensor);
    ++products;
  }
  ASSERT_GT(products, 500);
  EXPECT_LT(estimated_loss / products, 0.03);
  EXPECT_LT(corrected_loss, 0.6 * estimated_loss);
}

}  // namespace
}  // namespace cublas_lazy::builtin
