// Programs repeat a few shapes, and choosing a plan can take longer than carrying it out.
#pragma once

#include "src/builtin/blas/gemm_plan.hpp"

namespace cublas_lazy::builtin {

/// What best_plan gives, without the work if the process has lately asked the same.
std::optional<Plan> remembered_best_plan(const GemmFacts& facts, const Card& card);

}  // namespace cublas_lazy::builtin
