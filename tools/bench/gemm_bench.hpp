// Random matrices for timed GEMMs, and the check of their results.
#pragma once

#include "src/blas/api/gemm_arguments.hpp"
#include "tools/bench/gemm_shapes.hpp"

namespace cublas_lazy::bench {

class GemmBench {
 public:
  /// Throws without a GPU that has 4 GB free.
  GemmBench();
  ~GemmBench();
  GemmBench(const GemmBench&) = delete;
  GemmBench& operator=(const GemmBench&) = delete;

  /// With `rotates`, each call gets other matrices than the last, so that it finds none in cache.
  void prepare(const TimedGemm& gemm, bool rotates);

  /// The matrices for the next call.
  blas::Gemm next();

  /// A vector of the inputs' type, for an epilogue.
  const void* bias() const { return inputs_; }
  /// Room for an epilogue's second output, beside the C that was given last.
  void* aux() const;

  /// Fills what calls write with NaN, or with -1.
  void poison_results();

  /// Compares the corners and some other elements of the last result with sums in float64.
  bool last_result_is_right();

 private:
  bool is_right(int member, int row, int column) const;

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
