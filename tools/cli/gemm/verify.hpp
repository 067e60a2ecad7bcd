// Checks every element of a product against float64, at far less than the cost of computing it.
//
// The columns of C are summed in blocks, with random signs, and compared with op(A) times the same
// sums of op(B). Up to about 1000 cubed a block is one column, so the check is the plain one.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <random>
#include <vector>

namespace cublas_lazy::cli {

struct Deviation {
  /// Both relative to the size that an element of C typically has. NaN if C holds one.
  double typical = 0;
  double worst = 0;

  static constexpr double outlier_allowance = 8;

  bool is_within(double bound) const {
    return typical <= bound && worst <= outlier_allowance * bound;
  }
};

constexpr int64_t verification_budget = int64_t{1} << 30;

/// `a`, `b` and `c` give an element of op(A), op(B) and C by row and column, as a `Wide`.
template <class Wide, class A, class B, class C>
Deviation deviation_of_product(int64_t m, int64_t n, int64_t k, A a, B b, C c,
                               int64_t budget = verification_budget) {
  if (m == 0 || n == 0) return {};
  const int64_t wanted = std::min(n, std::max<int64_t>(4, budget / std::max<int64_t>(1, m * k)));
  const int64_t width = (n + wanted - 1) / wanted;
  const int64_t blocks = (n + width - 1) / width;

  std::vector<Wide> residuals(static_cast<size_t>(m * blocks));
  std::vector<Wide> b_sums(static_cast<size_t>(k * blocks));
  std::vector<Wide> a_column(static_cast<size_t>(m));
  std::mt19937 signs(1);
  double b_squares = 0;
  for (int64_t j = 0; j < n; ++j) {
    const double sign = (signs() & 1U) != 0 ? 1 : -1;
    Wide* residual = residuals.data() + j / width * m;
    Wide* b_sum = b_sums.data() + j / width * k;
    for (int64_t i = 0; i < m; ++i) residual[i] += sign * c(i, j);
    for (int64_t p = 0; p < k; ++p) {
      const Wide element = b(p, j);
      b_sum[p] += sign * element;
      b_squares += std::norm(element);
    }
  }

  double a_squares = 0;
  for (int64_t p = 0; p < k; ++p) {
    Wide* column = a_column.data();
    for (int64_t i = 0; i < m; ++i) {
      column[i] = a(i, p);
      a_squares += std::norm(column[i]);
    }
    for (int64_t block = 0; block < blocks; ++block) {
      const Wide factor = b_sums[static_cast<size_t>(block * k + p)];
      Wide* residual = residuals.data() + block * m;
      for (int64_t i = 0; i < m; ++i) residual[i] -= column[i] * factor;
    }
  }

  double squares = 0;
  double largest = 0;
  for (const Wide& residual : residuals) {
    squares += std::norm(residual);
    largest = std::max(largest, std::abs(residual));
  }
  if (std::isnan(squares)) return {squares, squares};
  // Taken from the inputs, since a tiny C can be near zero by chance.
  const double elements = static_cast<double>(m) * static_cast<double>(n);
  const double expected =
      k == 0 ? 0 : std::sqrt(a_squares * b_squares / static_cast<double>(k) / elements);
  const double scale = expected > 0 ? expected : 1;
  return {std::sqrt(squares / elements) / scale,
          largest / std::sqrt(static_cast<double>(width)) / scale};
}

}  // namespace cublas_lazy::cli
