// Times the plans of GEMMs, which tools/fit-speeds fits the planner to.
//
//   gemm_tuner COUNT SEED >times    of COUNT random products for each type
//   gemm_tuner REGEX >times         of the suite's products whose names match
#include <algorithm>
#include <cmath>
#include <iostream>
#include <regex>

#include "src/backends/gpu/gemm/call.hpp"
#include "tools/bench/gemm_bench.hpp"
#include "tools/bench/stream_timer.hpp"
#include "tools/tuner/trial.hpp"

namespace cublas_lazy::tuner {
namespace {

using bench::GemmBench;
using bench::StreamTimer;
using builtin::Plan;

/// A lower tier's own kernels are tuned by pretending to have no higher one.
bool measure(const StreamTimer& timer, GemmBench& matrices, const std::string& name, Tier highest) {
  const auto next_call = [&] {
    builtin::GemmCall call({blas::product_of(matrices.next())}, {timer.stream()});
    call.device().tier = std::min(call.device().tier, highest);
    return call;
  };
  builtin::GemmCall example = next_call();
  Trial trial{name, example.facts(), example.device(), {}};
  const auto guess = [&](const Plan& plan) {
    return estimate(trial.facts, trial.device, plan, plan.kernel->speed, builtin::overheads);
  };
  std::vector<Plan> plans = all_plans(trial.facts, trial.device);
  std::sort(plans.begin(), plans.end(),
            [&](const Plan& a, const Plan& b) { return guess(a) < guess(b); });
  double least = HUGE_VAL;
  for (const Plan& plan : plans) {
    if (guess(plan) > 4 + 1.8 * least) break;
    if (getenv("TOP") && trial.times.size() >= static_cast<size_t>(atoi(getenv("TOP")))) break;
    const int calls = static_cast<int>(std::clamp(120 / guess(plans[0]), 1.0, 12.0));
    const StreamTimer::Graph graph = timer.capture([&] {
      bool is_queued = true;
      for (int call = 0; call < calls; ++call) is_queued &= next_call().queue(plan);
      return is_queued;
    });
    double time = timer.replay(graph) / calls;
    if (time < 200 && time < 1.5 * least) time = std::min(time, timer.replay(graph) / calls);
    if (time < 0) return false;
    trial.times.emplace_back(plan, time);
    least = std::min(least, time);
  }
  std::cout << line_of(trial) << '\n' << std::flush;
  return matrices.last_result_is_right();
}

int measure_all(const std::vector<bench::TimedGemm>& gemms, bool tries_lower_tiers) {
  const StreamTimer timer;
  GemmBench matrices;
  unsigned number = 0;
  for (const bench::TimedGemm& gemm : gemms) {
    if (tries_lower_tiers) ++number;
    // Some find their matrices in cache, as many real calls do.
    matrices.prepare(gemm, number % 5 != 4);
    const cudaDataType input = gemm.precision->types.input;
    const bool suits_turing = input == CUDA_R_16F || input == CUDA_R_8I;
    const Tier highest = number % 9 == 8                   ? Tier::tensor
                         : number % 23 == 22               ? Tier::portable
                         : number % 7 == 6 && suits_turing ? Tier::turing
                                                           : Tier::hopper;
    if (measure(timer, matrices, gemm.name(), highest)) continue;
    std::cerr << gemm.name() << " failed\n";
    return 1;
  }
  return 0;
}

std::vector<bench::TimedGemm> of_the_suite(const std::regex& wanted) {
  std::vector<bench::TimedGemm> gemms;
  for (const bench::TimedGemm& gemm : bench::standard_gemms()) {
    if (std::regex_search(gemm.name(), wanted)) gemms.push_back(gemm);
  }
  return gemms;
}

}  // namespace
}  // namespace cublas_lazy::tuner

int main(int argc, char** argv) try {
  using namespace cublas_lazy;
  if (argc == 2) return tuner::measure_all(tuner::of_the_suite(std::regex(argv[1])), false);
  if (argc == 3) {
    const auto seed = static_cast<unsigned>(std::atoi(argv[2]));
    return tuner::measure_all(bench::random_gemms(std::atoi(argv[1]), seed), true);
  }
  std::cerr << "usage: gemm_tuner COUNT SEED >times\n       gemm_tuner REGEX >times\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << "gemm_tuner: " << error.what() << '\n';
  return 1;
}
