// cuBLAS and its Lt, or ours, set up to compute timed GEMMs.
#pragma once

#include <cublasLt.h>

#include "tests/gpu/real_cublas.hpp"
#include "tools/bench/gemm_bench.hpp"
#include "tools/bench/stream_timer.hpp"

namespace cublas_lazy::test {

class TimedLibrary {
 public:
  /// Takes what dlopen gave, or null for our own. Throws if it does not start.
  TimedLibrary(void* file, const bench::StreamTimer& timer);

  /// Does what a program would do once for many calls. False if the product is refused.
  bool prepare(const bench::TimedGemm& gemm, bench::GemmBench& matrices);

  /// On the next matrices.
  bool queue(bench::GemmBench& matrices) const;

 private:
  template <class Value>
  void set(int attribute, Value value) const;

  void* file_;
  const bench::StreamTimer& timer_;
  GemmLibrary blas_;
  cublasLtHandle_t lt_ = nullptr;
  bench::TimedGemm gemm_{};
  float* one_ = nullptr;
  cublasLtMatmulDesc_t operation_ = nullptr;
  std::array<cublasLtMatrixLayout_t, 3> layouts_{};
  cublasLtMatmulHeuristicResult_t heuristic_{};
};

}  // namespace cublas_lazy::test
