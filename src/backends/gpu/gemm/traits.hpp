// A plan as a list of numbers, from which correction.hpp tells how far off its estimate is.
#pragma once

#include "src/backends/gpu/gemm/plan.hpp"

namespace cublas_lazy::builtin {

constexpr int trait_count = 52;

using Traits = std::array<float, trait_count>;

Traits traits_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan,
                 const Times& times);

}  // namespace cublas_lazy::builtin
