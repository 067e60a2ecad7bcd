// Finds the fastest among the plans of one product.
#pragma once

#include "src/backends/gpu/gemm/plan.hpp"

namespace cublas_lazy::builtin {

/// The estimates choose a few finalists, and their corrections, which take longer, the winner.
class Contest {
 public:
  Contest(const GemmFacts& facts, const DeviceFacts& device) : facts_(facts), device_(device) {}

  void enter(const Plan& plan);
  std::optional<Plan> winner() const;

 private:
  struct Finalist {
    Plan plan;
    Times times;
    double cost;
  };

  const GemmFacts& facts_;
  const DeviceFacts& device_;
  std::vector<Finalist> finalists_;  ///< By their cost.
};

}  // namespace cublas_lazy::builtin
