// Times the plans of GEMMs, which tools/fit-speeds fits the planner to.
//
//   gemm_tuner REGEX COUNT SEED [--lower-tiers] >times    of COUNT random products for each type
//   gemm_tuner REGEX >times                               of the suite's products
//
// It takes only those whose names match REGEX. --lower-tiers times some of them at a lower tier.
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

constexpr size_t most_plans = 48;

/// A lower tier's own kernels are tuned by pretending to have no higher one.
bool measure(const StreamTimer& timer, const blas::Queue& queue, GemmBench& matrices,
             const std::string& name, Tier highest) {
  const auto next_call = [&] {
    builtin::GemmCall call({blas::product_of(matrices.next())}, queue);
    call.device().tier = std::min(call.device().tier, highest);
    return call;
  };
  builtin::GemmCall example = next_call();
  Trial trial{name, example.facts(), example.device(), {}};
  const auto guess = [&](const Plan& plan) { return example.time_of(plan); };
  std::vector<Plan> plans = all_plans(trial.facts, trial.device);
  std::sort(plans.begin(), plans.end(),
            [&](const Plan& a, const Plan& b) { return guess(a) < guess(b); });
  double least = HUGE_VAL;
  for (const Plan& plan : plans) {
    if (guess(plan) > 4 + 1.8 * least) break;
    if (trial.times.size() == most_plans) break;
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
  // Every plan gets its scratch, which a capture could otherwise go without.
  blas::Workspace workspace{nullptr, size_t{1} << 30};
  if (cudaMalloc(&workspace.data, workspace.bytes) != cudaSuccess)
    throw std::runtime_error("the workspace does not fit on the GPU");
  const blas::Queue queue{timer.stream(), workspace};
  int status = 0;
  unsigned number = 0;
  for (const bench::TimedGemm& gemm : gemms) {
    if (tries_lower_tiers) ++number;
    matrices.prepare(gemm, true);
    const cudaDataType input = gemm.precision->types.input;
    const bool suits_turing = input == CUDA_R_16F || input == CUDA_R_8I;
    const Tier highest = number % 9 == 8                   ? Tier::tensor
                         : number % 23 == 22               ? Tier::portable
                         : number % 7 == 6 && suits_turing ? Tier::turing
                                                           : Tier::hopper;
    if (measure(timer, queue, matrices, gemm.name(), highest)) continue;
    std::cerr << gemm.name() << " failed\n";
    status = 1;
  }
  return status;
}

std::vector<bench::TimedGemm> matching(const char* pattern, std::vector<bench::TimedGemm> gemms) {
  const std::regex wanted(pattern);
  const auto is_unwanted = [&](const auto& gemm) {
    return !std::regex_search(gemm.name(), wanted);
  };
  gemms.erase(std::remove_if(gemms.begin(), gemms.end(), is_unwanted), gemms.end());
  return gemms;
}

}  // namespace
}  // namespace cublas_lazy::tuner

int main(int argc, char** argv) try {
  using namespace cublas_lazy;
  using tuner::matching;
  if (argc == 2) return tuner::measure_all(matching(argv[1], bench::standard_gemms()), false);
  const bool tries_lower_tiers = argc == 5 && std::string_view(argv[4]) == "--lower-tiers";
  if (argc == 4 || tries_lower_tiers) {
    const auto seed = static_cast<unsigned>(std::atoi(argv[3]));
    return tuner::measure_all(matching(argv[1], bench::random_gemms(std::atoi(argv[2]), seed)),
                              tries_lower_tiers);
  }
  std::cerr << "usage: gemm_tuner REGEX [COUNT SEED [--lower-tiers]] >times\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << "gemm_tuner: " << error.what() << '\n';
  return 1;
}
