// Finds the speeds with which the planner's estimates come closest to measured times.
#pragma once

#include <cstdio>

#include "src/backends/gpu/gemm/plan.hpp"

namespace cublas_lazy::tuner {

/// One product, and the microseconds that each of its plans took.
struct Trial {
  builtin::GemmFacts facts;
  builtin::DeviceFacts device;
  std::vector<std::pair<builtin::Plan, double>> times;
};

/// Writes src/backends/gpu/gemm/generated/gemm_speeds.inc to `out`, and how well it chooses to
/// stderr.
void fit_speeds(const std::vector<Trial>& trials, std::FILE* out);

}  // namespace cublas_lazy::tuner
