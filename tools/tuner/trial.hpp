// One product and the microseconds that each of its plans took, as a line of text.
#pragma once

#include <string>

#include "src/backends/gpu/gemm/plan.hpp"

namespace cublas_lazy::tuner {

struct Trial {
  std::string name;
  builtin::GemmFacts facts;
  builtin::DeviceFacts device;
  std::vector<std::pair<builtin::Plan, double>> times;
};

std::string line_of(Trial trial);

/// Leaves out kernels that are no longer there.
Trial trial_in(const std::string& line);

}  // namespace cublas_lazy::tuner
