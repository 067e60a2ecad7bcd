// Measures the speeds that the builtin GEMM chooses its plans by.
//
//   gemm_tuner measure COUNT SEED >times    times the plans of COUNT random products for each type
//   gemm_tuner fit <times >gemm_speeds.inc  needs no GPU
#include <algorithm>
#include <cmath>
#include <iostream>
#include <sstream>

#include "src/backends/gpu/gemm/call.hpp"
#include "tools/bench/gemm_bench.hpp"
#include "tools/bench/stream_timer.hpp"
#include "tools/tuner/fit.hpp"

namespace cublas_lazy::tuner {
namespace {

using bench::GemmBench;
using bench::StreamTimer;
using builtin::Plan;

/// The numbers of a line of times, in order.
template <class Visit>
void for_each_number(Trial& trial, Visit visit) {
  builtin::GemmFacts& facts = trial.facts;
  visit(trial.device.tier, trial.device.multiprocessors, facts.precision, facts.accumulator_bytes,
        facts.m, facts.n, facts.k, facts.batch_count);
  for (builtin::MatrixFacts* matrix :
       {&facts.inputs.front(), &facts.inputs.back(), &facts.output}) {
    visit(matrix->element_bytes, matrix->is_k_major, matrix->is_aligned, matrix->suits_tma,
          matrix->is_shared);
  }
}

void print(const std::string& name, Trial trial) {
  std::cout << name;
  for_each_number(
      trial, [](auto... numbers) { ((std::cout << ' ' << static_cast<int64_t>(numbers)), ...); });
  for (const auto& [plan, time] : trial.times) {
    std::cout << ' ' << plan.kernel->name << ' ' << plan.packs[0] << ' ' << plan.packs[1] << ' '
              << plan.splits << ' ' << plan.split_depth << ' ' << time;
  }
  std::cout << '\n' << std::flush;
}

/// Leaves out kernels that are no longer there.
Trial parse(const std::string& line) {
  std::istringstream words(line);
  std::string name;
  words >> name;
  Trial trial{};
  const auto read = [&](auto& number) {
    int64_t value = 0;
    words >> value;
    number = static_cast<std::remove_reference_t<decltype(number)>>(value);
  };
  for_each_number(trial, [&](auto&... numbers) { (read(numbers), ...); });
  Plan plan{};
  double time = 0;
  const builtin::GemmKernels kernels = builtin::all_gemm_kernels();
  while (words >> name >> plan.packs[0] >> plan.packs[1] >> plan.splits >> plan.split_depth >>
         time) {
    plan.kernel =
        std::find_if(kernels.begin(), kernels.end(),
                     [&](const builtin::GemmKernel& kernel) { return kernel.name == name; });
    if (plan.kernel != kernels.end()) trial.times.emplace_back(plan, time);
  }
  return trial;
}

/// A lower tier's own kernels are tuned by pretending to have no higher one.
bool measure(const StreamTimer& timer, GemmBench& matrices, const std::string& name, Tier highest) {
  const auto next_call = [&] {
    builtin::GemmCall call({blas::product_of(matrices.next())}, {timer.stream()});
    call.device().tier = std::min(call.device().tier, highest);
    return call;
  };
  builtin::GemmCall example = next_call();
  Trial trial{example.facts(), example.device(), {}};
  const auto guess = [&](const Plan& plan) {
    return estimate(trial.facts, trial.device, plan, plan.kernel->speed, builtin::overheads);
  };
  std::vector<Plan> plans = all_plans(trial.facts, trial.device);
  std::sort(plans.begin(), plans.end(),
            [&](const Plan& a, const Plan& b) { return guess(a) < guess(b); });
  double least = HUGE_VAL;
  for (const Plan& plan : plans) {
    if (guess(plan) > 5 + 1.7 * least) break;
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
  print(name, trial);
  return matrices.last_result_is_right();
}

int measure_all(int count, unsigned seed) {
  const StreamTimer timer;
  GemmBench matrices;
  unsigned number = 0;
  for (const bench::TimedGemm& gemm : bench::random_gemms(count, seed)) {
    // Some find their matrices in cache, as many real calls do.
    matrices.prepare(gemm, ++number % 4 != 0);
    const Tier highest = number % 9 == 0    ? Tier::tensor
                         : number % 23 == 0 ? Tier::portable
                                            : Tier::hopper;
    if (measure(timer, matrices, gemm.name(), highest)) continue;
    std::cerr << gemm.name() << " failed\n";
    return 1;
  }
  return 0;
}

int fit() {
  std::vector<Trial> trials;
  for (std::string line; std::getline(std::cin, line);) {
    if (Trial trial = parse(line); !trial.times.empty()) trials.push_back(std::move(trial));
  }
  if (trials.empty()) {
    std::cerr << "gemm_tuner: the input holds no times\n";
    return 1;
  }
  fit_speeds(trials, stdout);
  return 0;
}

}  // namespace
}  // namespace cublas_lazy::tuner

int main(int argc, char** argv) {
  const std::string command = argc > 1 ? argv[1] : "";
  if (command == "fit" && argc == 2) return cublas_lazy::tuner::fit();
  if (command == "measure" && argc == 4)
    return cublas_lazy::tuner::measure_all(std::atoi(argv[2]),
                                           static_cast<unsigned>(std::atoi(argv[3])));
  std::cerr << "usage: gemm_tuner measure COUNT SEED >times\n       gemm_tuner fit <times "
               ">gemm_speeds.inc\n";
  return 2;
}
