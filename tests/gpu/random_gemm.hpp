// A GEMM of random numbers on the device, with a float64 reference.
#pragma once

#include "src/blas/api/gemm_arguments.hpp"
#include "tests/api/gemm_case.hpp"
#include "tests/gpu/batch.hpp"
#include "tools/bench/precisions.hpp"

namespace cublas_lazy::test {

class RandomGemm {
 public:
  struct Shape {
    int m, n, k, count;
    cublasOperation_t op_a, op_b;
    bool is_aligned;
    bool overwrites = false;  ///< Whether beta must be 0.
  };

  RandomGemm(const Precision& precision, const Shape& shape, std::mt19937& random);

  /// With the scalars on the host, and the members at strides.
  blas::Gemm problem() const;
  std::string describe() const;

  /// Of the elements of C, and of its padding.
  int count_wrong(const Bytes& result) const;
  /// Of the elements that lie further apart than two right results can.
  int count_unlike(const Bytes& ours, const Bytes& theirs) const;

  const Precision& precision;
  const Shape shape;
  const Number alpha;
  const Number beta;
  const Bytes scalars;
  const Batch a;
  const Batch b;
  const Batch c;

 private:
  struct Truth {
    Number value;
    double terms;  ///< The sum of their magnitudes.
  };

  void compute_truths();
  double bound_at(size_t place) const;

  std::vector<Truth> truths_;
};

}  // namespace cublas_lazy::test
