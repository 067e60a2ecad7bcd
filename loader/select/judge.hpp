// Whether one candidate can serve this node and this caller.
#pragma once

#include <string>
#include <vector>

#include "loader/facts/facts.hpp"

namespace cublas_lazy {

struct Fit {
  Objection objection;
  /// Indexes into the driver's GPUs.
  std::vector<size_t> gpus_left_out;
  std::vector<size_t> gpus_needing_compiling;
};

Fit judge(const Facts& facts, const Candidate& candidate);

}  // namespace cublas_lazy
