// The GEMMs that are timed.
#pragma once

#include <string>

#include "tools/bench/precisions.hpp"

namespace cublas_lazy::bench {

/// Leading dimensions are as small as they can be, so an odd size has an odd one.
struct Shape {
  const char* family;
  int m;
  int n;
  int k;
  int count = 1;

  std::string name() const;
};

struct TimedGemm {
  Shape shape;
  const Precision* precision;
  cublasOperation_t op_a;
  cublasOperation_t op_b;
  uint32_t epilogue = 0;  ///< With one, it goes through Lt.
  bool accumulates_fast = false;

  /// Such as "f16/square/64x64x64/nt".
  std::string name() const;
  double operations() const;
  double bytes() const;
};

// These lists keep each type's products together.
std::vector<TimedGemm> standard_gemms();
/// With epilogues, in fp8, and in emulated f32.
std::vector<TimedGemm> special_gemms();
std::vector<TimedGemm> random_gemms(int for_each_type, unsigned seed);
/// Single products of up to 128³.
std::vector<TimedGemm> small_gemms(int for_each_type, unsigned seed);

}  // namespace cublas_lazy::bench
