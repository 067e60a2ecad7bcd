// The check behind "verified" must notice one wrong element, also where it sums columns in blocks.
#include "tools/cli/gemm/verify.hpp"

#include <gtest/gtest.h>

namespace cublas_lazy::cli {
namespace {

constexpr int64_t m = 23, n = 37, k = 19;

double a(int64_t row, int64_t column) {
  return std::sin(static_cast<double>(row * 31 + column * column));
}
double b(int64_t row, int64_t column) {
  return std::cos(static_cast<double>(row * row + column * 17));
}

double product(int64_t row, int64_t column) {
  double sum = 0;
  for (int64_t p = 0; p < k; ++p) sum += a(row, p) * b(p, column);
  return sum;
}

TEST(Verify, AcceptsTheProductAndNoticesAnySingleWrongElement) {
  for (const int64_t budget : {verification_budget, int64_t{1}}) {
    EXPECT_TRUE(deviation_of_product<double>(m, n, k, a, b, product, budget).is_within(1e-14));
    for (int64_t wrong = 0; wrong < m * n; wrong += 5) {
      for (const double change : {1e-3, double{NAN}}) {
        const auto c = [&](int64_t i, int64_t j) {
          return product(i, j) + (i + j * m == wrong ? change : 0);
        };
        ASSERT_FALSE(deviation_of_product<double>(m, n, k, a, b, c, budget).is_within(1e-5))
            << wrong;
      }
    }
  }
}

}  // namespace
}  // namespace cublas_lazy::cli
