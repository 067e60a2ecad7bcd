// Runs and times one GEMM through the public API, as any program would.
#pragma once

#include "tools/cli/gemm/gemm.hpp"
#include "tools/cli/gemm/verify.hpp"

namespace cublas_lazy::cli {

struct GemmResult {
  Deviation deviation;
  double bound = 0;
  double seconds = 0;  ///< For one GEMM, averaged over `runs`.
  int runs = 0;
  double operations = 0;
};

/// Throws std::runtime_error, naming the call that failed.
GemmResult run_gemm(const GemmOptions& options);

}  // namespace cublas_lazy::cli
