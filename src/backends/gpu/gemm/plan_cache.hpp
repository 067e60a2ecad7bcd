// Programs repeat a few shapes, and choosing a plan can take longer than carrying it out.
#pragma once

#include "src/backends/gpu/gemm/plan.hpp"

namespace cublas_lazy::builtin {

/// best_plan, through a direct-mapped cache.
std::optional<Plan> cached_best_plan(const GemmFacts& facts, const DeviceFacts& device);

}  // namespace cublas_lazy::builtin
