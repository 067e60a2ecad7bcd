// What seeded random operands of a modest size do not reach. The numbers are small integers, so
// every result is exact.
#include <gmock/gmock.h>

#include "tests/api/device.hpp"

namespace cublas_lazy::test {
namespace {

class Structured : public Device {
 protected:
  static constexpr cublasStatus_t success = CUBLAS_STATUS_SUCCESS;
  static constexpr double one = 1;
};

TEST_F(Structured, ALargeTriangleMultipliesInPlaceAndItsSolveUndoesThat) {
  constexpr size_t order = 600;
  constexpr size_t columns = 3;
  for (const cublasFillMode_t fill : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER}) {
    std::vector<double> a(order * order, NAN);
    std::vector<double> b(order * columns);
    for (size_t i = 0; i < b.size(); ++i) b[i] = static_cast<double>(i % 5) - 2;
    std::vector<double> product = b;
    for (size_t i = 0; i < a.size(); ++i) {
      const size_t row = i % order;
      const size_t inner = i / order;
      if (fill == CUBLAS_FILL_MODE_LOWER ? row <= inner : row >= inner) continue;
      a[i] = (row + 2 * inner) % 3 == 0 ? 1 : 0;
      for (size_t first = 0; first < b.size(); first += order)
        product[first + row] += a[i] * b[first + inner];
    }
    const double* its_a = upload(a);
    double* its_b = upload(b);
    ASSERT_EQ(cublasDtrmm(handle, CUBLAS_SIDE_LEFT, fill, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, order,
                          columns, &one, its_a, order, its_b, order, its_b, order),
              success);
    EXPECT_TRUE(download(its_b, b.size()) == product) << fill;
    ASSERT_EQ(cublasDtrsm(handle, CUBLAS_SIDE_LEFT, fill, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, order,
                          columns, &one, its_a, order, its_b, order),
              success);
    EXPECT_TRUE(download(its_b, b.size()) == b) << fill;
  }
}

TEST_F(Structured, OfEqualPivotsTheUpperWinsAndTheFirstZeroIsReported) {
  // By columns. The second is twice the first.
  double* a = upload(std::vector<double>{1, -2, 2, 2, -4, 4, 1, 1, 1});
  int* pivots = upload(std::vector<int>(3));
  int* info = upload(std::vector<int>{-7});
  ASSERT_EQ(cublasDgetrfBatched(handle, 3, upload(std::vector{a}), 3, pivots, info, 1), success);
  EXPECT_THAT(download(pivots, 3), testing::ElementsAre(2, 2, 3));
  EXPECT_EQ(download(info, 1)[0], 2);
}

}  // namespace
}  // namespace cublas_lazy::test
