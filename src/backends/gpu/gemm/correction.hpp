// What the estimate leaves out, as a small neural network has learnt it from Hopper's timings.
#pragma once

#include "src/backends/gpu/gemm/plan.hpp"

namespace cublas_lazy::builtin {

/// The plan's time in microseconds. For other cards and for structured matrices, of which there
/// are no timings, it is the estimate's total.
double corrected_time(const Times& times, const GemmFacts& facts, const DeviceFacts& device,
                      const Plan& plan);

}  // namespace cublas_lazy::builtin
