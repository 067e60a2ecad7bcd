#pragma once

#include <algorithm>
#include <cmath>

namespace cublas_lazy::test {

/// The geometric mean and the least of some speed ratios.
struct Ratios {
  void add(double ratio) {
    logarithms += std::log(ratio);
    least = std::min(least, ratio);
    ++count;
  }
  double mean() const { return std::exp(logarithms / count); }

  double logarithms = 0;
  double least = HUGE_VAL;
  int count = 0;
};

}  // namespace cublas_lazy::test
