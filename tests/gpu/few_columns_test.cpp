// A large symmetric or triangular matrix times a few columns, which goes by batches of blocks.
#include <random>

#include "tests/api/device.hpp"

namespace cublas_lazy::test {
namespace {

using Doubles = std::vector<double>;

/// The order, and in turn the bits for the right side, the upper triangle and a symmetric matrix.
class FewColumns : public Device, public testing::WithParamInterface<std::tuple<int, int>> {
 protected:
  Doubles whole_numbers(size_t count) {
    Doubles numbers(count);
    for (double& number : numbers) number = std::uniform_int_distribution(-3, 3)(random);
    return numbers;
  }

  std::mt19937 random{5};
};

TEST_P(FewColumns, EachElementCountsOnceAndTheOtherTriangleNotAtAll) {
  const auto [order, bits] = GetParam();
  const bool is_right = (bits & 1) != 0, is_upper = (bits & 2) != 0, is_symmetric = (bits & 4) != 0;
  constexpr size_t few = 5;
  const auto size = static_cast<size_t>(order);
  const double alpha = 2, beta = is_symmetric ? 3 : 0;
  const Doubles b = whole_numbers(size * few), c = whole_numbers(size * few);
  Doubles a = whole_numbers(size * size), expected = c;
  for (double& number : expected) number *= beta;
  const auto add = [&](size_t row, size_t column, double element) {
    for (size_t j = 0; j < few; ++j) {
      is_right ? expected[j + column * few] += alpha * b[j + row * few] * element
               : expected[row + j * size] += alpha * element * b[column + j * size];
    }
  };
  for (size_t at = 0; at < a.size(); ++at) {
    const size_t row = at % size, column = at / size;
    if (is_upper ? row > column : row < column) {
      a[at] = NAN;
      continue;
    }
    add(row, column, a[at]);
    if (is_symmetric && row != column) add(at / size, at % size, a[at]);
  }

  const int m = is_right ? int{few} : order, n = is_right ? order : int{few};
  const cublasSideMode_t side = is_right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
  const cublasFillMode_t fill = is_upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
  double* result = upload(c);
  ASSERT_EQ(is_symmetric ? cublasDsymm(handle, side, fill, m, n, &alpha, upload(a), order,
                                       upload(b), m, &beta, result, m)
                         : cublasDtrmm(handle, side, fill, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, m, n,
                                       &alpha, upload(a), order, upload(b), m, result, m),
            CUBLAS_STATUS_SUCCESS);
  EXPECT_TRUE(download(result, c.size()) == expected);
}

INSTANTIATE_TEST_SUITE_P(Orders, FewColumns,
                         testing::Combine(testing::Values(1024, 1025, 1900), testing::Range(0, 8)));

}  // namespace
}  // namespace cublas_lazy::test
