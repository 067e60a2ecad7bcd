// Times GEMMs on random numbers, and checks their results.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <functional>

#include "src/blas/api/gemm_arguments.hpp"
#include "tools/bench/gemm_shapes.hpp"

namespace cublas_lazy::bench {

class GemmBench {
 public:
  /// Starts the builtin backend.
  GemmBench();
  ~GemmBench();
  GemmBench(const GemmBench&) = delete;
  GemmBench& operator=(const GemmBench&) = delete;

  /// Null without a GPU that has 4 GB free.
  cublasHandle_t handle() const { return handle_; }

  /// With `rotates`, each call gets other matrices than the last, so that it finds none in cache.
  void prepare(const TimedGemm& gemm, bool rotates);

  /// The matrices for the next call.
  blas::Gemm next();

  /// Gives whether the product was queued.
  using Queue = std::function<bool(const blas::Gemm&)>;

  /// The microseconds for each of `calls` that follow one another. Negative if one fails.
  double time(const Queue& queue, int calls);

  /// Fills what calls write with NaN, or with -1.
  void poison_results();

  /// Compares the corners and some other elements of the last result with sums in float64.
  bool last_result_is_right();

 private:
  bool is_right(int member, int row, int column) const;

  cublasHandle_t handle_ = nullptr;
  std::array<cudaEvent_t, 2> events_{};
  char* inputs_ = nullptr;
  char* results_ = nullptr;
  std::vector<Number> period_;  ///< The inputs repeat these.
  Bytes one_and_zero_;
  TimedGemm gemm_{};
  size_t places_ = 1;
  size_t turn_ = 0;
  blas::Gemm first_;
  blas::Gemm last_;
  std::mt19937 random_{1};
};

}  // namespace cublas_lazy::bench
