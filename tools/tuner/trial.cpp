#include "tools/tuner/trial.hpp"

#include <cstdint>
#include <sstream>

namespace cublas_lazy::tuner {
namespace {

using builtin::GemmKernel;
using builtin::Plan;

template <class Visit>
void for_each_number(Trial& trial, Visit visit) {
  builtin::DeviceFacts& device = trial.device;
  builtin::Rates& rates = device.rates;
  builtin::GemmFacts& facts = trial.facts;
  visit(device.multiprocessors, device.shared_bytes, device.cache_bytes, rates.megahertz,
        rates.memory_bytes_per_ns, rates.f32, rates.f64, rates.tensor_f16, rates.tensor_f64,
        facts.precision, facts.accumulator_bytes, facts.m, facts.n, facts.k, facts.batch_count,
        facts.stores_directly);
  for (builtin::MatrixFacts* matrix :
       {&facts.inputs.front(), &facts.inputs.back(), &facts.output}) {
    visit(matrix->element_bytes, matrix->is_k_major, matrix->is_aligned, matrix->suits_tma,
          matrix->is_shared, matrix->alignment);
  }
}

template <class Visit>
void for_each_number(Plan& plan, Visit visit) {
  visit(plan.packs[0], plan.packs[1], plan.splits, plan.split_depth, plan.pairing, plan.is_alone,
        plan.shares_tail);
}

}  // namespace

std::string line_of(Trial trial) {
  std::ostringstream line;
  const auto write = [&](auto... numbers) {
    ((line << ' ' << static_cast<int64_t>(numbers)), ...);
  };
  line.precision(4);
  line << trial.name;
  for_each_number(trial, write);
  for (auto& [plan, time] : trial.times) {
    line << ' ' << plan.kernel->name << ' ' << plan.kernel->tile_m;
    for_each_number(plan, write);
    line << ' ' << time;
  }
  return line.str();
}

Trial trial_in(const std::string& line) {
  std::istringstream words(line);
  const auto read_one = [&](auto& number) {
    int64_t value = 0;
    words >> value;
    number = static_cast<std::remove_reference_t<decltype(number)>>(value);
  };
  const auto read = [&](auto&... numbers) { (read_one(numbers), ...); };
  Trial trial{};
  words >> trial.name;
  for_each_number(trial, read);
  const builtin::GemmKernels kernels = builtin::all_gemm_kernels();
  std::string name;
  for (int rows = 0; words >> name >> rows;) {
    Plan plan{};
    double time = 0;
    for_each_number(plan, read);
    words >> time;
    plan.kernel = std::find_if(kernels.begin(), kernels.end(), [&](const GemmKernel& kernel) {
      const auto lies_so = [&](size_t input) {
        return kernel.is_k_major[input] ==
               (plan.packs[input] || trial.facts.inputs[input].is_k_major);
      };
      return kernel.tile_m == rows && kernel.name == name &&
             (kernel.method != builtin::Method::warpgroup || (lies_so(0) && lies_so(1)));
    });
    if (plan.kernel != kernels.end()) trial.times.emplace_back(plan, time);
  }
  return trial;
}

}  // namespace cublas_lazy::tuner
