// The planner's own estimates, for tools/timings/model.py to call with speeds of its choice.
#include <cstring>
#include <map>
#include <sstream>

#include "src/backends/gpu/gemm/traits.hpp"
#include "tools/tuner/trial.hpp"

namespace {

using namespace cublas_lazy;

struct Sample {
  size_t trial;
  builtin::Plan plan;
  size_t speed;
};

std::vector<tuner::Trial> trials;
std::vector<Sample> samples;
std::string description;

builtin::Times times_of(const Sample& sample, const double* terms) {
  builtin::Overheads costs{};
  std::memcpy(&costs, terms, sizeof costs);
  const double* own = terms + sizeof costs / sizeof *terms + sample.speed * 11;
  const builtin::Speed speed{{},     own[0], own[1], own[2], own[3], own[4],
                             own[5], own[6], own[7], own[8], own[9], own[10]};
  const tuner::Trial& trial = trials[sample.trial];
  return estimate(trial.facts, trial.device, sample.plan, speed, costs);
}

}  // namespace

#pragma GCC visibility push(default)

/// Takes what gemm_tuner wrote. Gives a line with the names of all speeds, and then one for each
/// timed plan: the numbers of its product and its speed, and its time.
extern "C" const char* load_times(const char* text) {
  std::map<std::string_view, size_t> speeds;
  std::ostringstream lines;
  for (const builtin::GemmKernel& kernel : builtin::all_gemm_kernels()) {
    if (speeds.emplace(kernel.speed.name, speeds.size()).second) lines << kernel.speed.name << ' ';
  }
  std::istringstream input(text);
  for (std::string line; std::getline(input, line);) {
    trials.push_back(tuner::trial_in(line));
    for (const auto& [plan, time] : trials.back().times) {
      samples.push_back({trials.size() - 1, plan, speeds[plan.kernel->speed.name]});
      lines << '\n' << samples.back().trial << ' ' << samples.back().speed << ' ' << time;
    }
  }
  description = lines.str();
  return description.c_str();
}

/// Takes the terms of the Overheads, and then those of each Speed. Gives a time for each plan.
extern "C" void estimate_times(const double* terms, double* times) {
  for (const Sample& sample : samples) *times++ = times_of(sample, terms).total();
}

extern "C" int count_of_traits() { return builtin::trait_count; }

/// Takes the same. Gives the traits of each plan.
extern "C" void find_traits(const double* terms, builtin::Traits* traits) {
  for (const Sample& sample : samples) {
    const tuner::Trial& trial = trials[sample.trial];
    *traits++ = traits_of(trial.facts, trial.device, sample.plan, times_of(sample, terms));
  }
}

#pragma GCC visibility pop
