// Calls past 32 bits, with the limit lowered to a handful so that every way of splitting happens
// on small arrays. They run on the cpu backend, with plain loops for its vector routines.
#include <cublas_lazy/cublas_lazy.h>
#include <gtest/gtest.h>

#include <random>

#include "src/bridge/blas/wide.hpp"

namespace cublas_lazy::bridge {
namespace {

template <class Signature>
void point_at(Slot<Signature>& slot, std::common_type_t<Signature*> function) {
  slot.address = reinterpret_cast<void*>(function);
}

constexpr Word limit = 5;
using Vector = std::vector<float>;

float element(const float* x, int n, int stride, int i) {
  return x[stride < 0 ? (i - n + 1) * stride : i * stride];
}

int calls = 0;

void expect_within_limit(int n, int stride) {
  ++calls;
  EXPECT_LE(std::max(n, (n - 1) * std::abs(stride)), limit);
}

class Splitting : public testing::Test {
 protected:
  static void SetUpTestSuite() { cublas_lazy_set("BACKEND", "cpu"); }

  void SetUp() override { ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS); }
  void TearDown() override { cublasDestroy(handle); }

  int between(int least, int greatest) {
    return std::uniform_int_distribution(least, greatest)(random);
  }

  Vector numbers(int count, int greatest = 3) {
    Vector values(static_cast<size_t>(count));
    for (float& value : values) value = static_cast<float>(between(-greatest, greatest));
    return values;
  }

  void pick_pointer_mode() {
    ASSERT_EQ(cublasSetPointerMode(handle, mode = static_cast<cublasPointerMode_t>(between(0, 1))),
              CUBLAS_STATUS_SUCCESS);
  }

  template <class Function, class... Arguments>
  int split(Arguments... arguments) {
    int status = 0;
    try {
      status =
          WideCall(Function::describe(), {to_word(handle), to_word(arguments)...}, limit).run();
    } catch (const CallError& error) {
      status = error.status;
    }
    cublasPointerMode_t after = CUBLAS_POINTER_MODE_HOST;
    cublasGetPointerMode(handle, &after);
    EXPECT_EQ(after, mode);
    return status;
  }

  std::mt19937 random{20261225};
  cublasHandle_t handle = nullptr;
  cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
};

TEST_F(Splitting, GemmsOfEveryShape) {
  for (int round = 0; round < 2000; ++round) {
    const auto transa = static_cast<cublasOperation_t>(between(0, 2));
    const auto transb = static_cast<cublasOperation_t>(between(0, 2));
    const int m = between(0, 9), n = between(0, 9), k = between(0, 9), count = between(0, 7);
    const int lda = std::max(transa == CUBLAS_OP_N ? m : k, 1) + between(0, 2);
    const int ldb = std::max(transb == CUBLAS_OP_N ? k : n, 1) + between(0, 2);
    const int ldc = std::max(m, 1) + between(0, 2);
    const long long stride = 110, stride_b = between(0, 1) * stride;
    const Vector a = numbers(770), b = numbers(770), scalars = numbers(2);
    Vector whole = numbers(770), pieces = whole;
    pick_pointer_mode();
    ASSERT_EQ(cublasSgemmStridedBatched(handle, transa, transb, m, n, k, &scalars[0], a.data(), lda,
                                        stride, b.data(), ldb, stride_b, &scalars[1], whole.data(),
                                        ldc, stride, count),
              0);
    ASSERT_EQ(split<Wide_cublasGemmStridedBatchedEx>(
                  transa, transb, m, n, k, &scalars[0], a.data(), CUDA_R_32F, lda, stride, b.data(),
                  CUDA_R_32F, ldb, stride_b, &scalars[1], pieces.data(), CUDA_R_32F, ldc, stride,
                  count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
              0);
    ASSERT_EQ(pieces, whole) << "round " << round;
  }
}

TEST_F(Splitting, ArraysOfPointersSplitOnlyByBatch) {
  const Vector a = numbers(64);
  Vector c(64, 0);
  std::vector<const float*> as;
  std::vector<float*> cs;
  for (size_t i = 0; i < 8; ++i) {
    as.push_back(&a[i]);
    cs.push_back(&c[i]);
  }
  const float one = 1;
  const auto run = [&](int m) {
    return split<Wide_cublasSgemmBatched>(CUBLAS_OP_N, CUBLAS_OP_N, m, 1, 1, &one, as.data(), m,
                                          as.data(), 1, &one, cs.data(), m, 8);
  };
  EXPECT_EQ(run(6), CUBLAS_STATUS_NOT_SUPPORTED);
  ASSERT_EQ(run(1), 0);
  for (size_t i = 0; i < 8; ++i) EXPECT_EQ(c[i], a[i] * a[i]);
}

TEST_F(Splitting, WhatCannotBeSplitLeavesItsOutputAlone) {
  const Vector a = numbers(100);
  Vector c = numbers(100);
  const Vector before = c;
  const float one = 1;
  const auto none = CUBLAS_OP_N;
  EXPECT_EQ(split<Wide_cublasSgemmEx>(CUBLAS_OP_T, none, 1, 1, 9, &one, a.data(), CUDA_R_16F, 9,
                                      a.data(), CUDA_R_16F, 9, &one, c.data(), CUDA_R_16F, 1),
            CUBLAS_STATUS_NOT_SUPPORTED)
      << "partial sums would be rounded to f16";
  EXPECT_EQ(split<Wide_cublasSgemm_v2>(none, none, 9, 9, 1, &one, a.data(), 9, a.data(), 1, &one,
                                       c.data(), 8),
            CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(split<Wide_cublasSgemm_v2>(none, none, 9, -1, 1, &one, a.data(), 9, a.data(), 1, &one,
                                       c.data(), 9),
            CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(split<Wide_cublasSgemm_v2>(none, none, 1, 9, 1, &one, a.data(), 1, a.data(), 1, &one,
                                       c.data(), INT64_MAX),
            CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(
      split<Wide_cublasSgemv_v2>(none, 9, 1, &one, a.data(), 9, a.data(), 1, &one, c.data(), 1),
      CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(split<Wide_cublasSaxpy_v2>(9, &one, a.data(), INT64_MIN, c.data(), 1),
            CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(c, before);
}

TEST_F(Splitting, VectorsWithAnyStride) {
  point_at(slot_cublasSaxpy_v2, [](cublasHandle_t, int n, const float* alpha, const float* x,
                                   int incx, float* y, int incy) {
    expect_within_limit(n, std::max(std::abs(incx), std::abs(incy)));
    for (int i = 0; i < n; ++i)
      y[incy < 0 ? (i - n + 1) * incy : i * incy] += *alpha * element(x, n, incx, i);
    return CUBLAS_STATUS_SUCCESS;
  });
  for (int round = 0; round < 2000; ++round) {
    const int n = between(-7, 12), incx = between(-7, 7), incy = between(-7, 7);
    const Vector x = numbers(100);
    Vector y = numbers(100), expected = y;
    for (int i = 0; i < n; ++i) {
      expected[static_cast<size_t>(incy < 0 ? (i - n + 1) * incy : i * incy)] +=
          x[0] * element(x.data(), n, incx, i);
    }
    ASSERT_EQ(split<Wide_cublasSaxpy_v2>(n, x.data(), x.data(), incx, y.data(), incy), 0);
    ASSERT_EQ(y, expected) << "round " << round;
  }
  EXPECT_GT(calls, 5000);
}

TEST_F(Splitting, SumsAndNorms) {
  point_at(slot_cublasSdot_v2, [](cublasHandle_t, int n, const float* x, int incx, const float* y,
                                  int incy, float* sum) {
    expect_within_limit(n, incx);
    *sum = 0;
    for (int i = 0; i < n; ++i) *sum += element(x, n, incx, i) * element(y, n, incy, i);
    return CUBLAS_STATUS_SUCCESS;
  });
  point_at(slot_cublasSnrm2_v2, [](cublasHandle_t, int n, const float* x, int incx, float* norm) {
    *norm = 0;
    for (int i = 0; i < n && incx > 0; ++i) *norm = std::hypot(*norm, element(x, n, incx, i));
    return CUBLAS_STATUS_SUCCESS;
  });
  for (int round = 0; round < 1000; ++round) {
    const int n = between(-7, 12), incx = between(-7, 7), incy = between(-7, 7);
    const Vector x = numbers(100), y = numbers(100);
    float dot = 0, squares = 0, results[3] = {-1, -1, -1};
    for (int i = 0; i < n; ++i) {
      const float value = element(x.data(), n, incx, i);
      dot += value * element(y.data(), n, incy, i);
      squares += incx > 0 ? value * value : 0;
    }
    pick_pointer_mode();
    ASSERT_EQ(split<Wide_cublasSnrm2_v2>(n, x.data(), incx, &results[1]), 0);
    ASSERT_EQ(split<Wide_cublasSdot_v2>(n, x.data(), incx, y.data(), incy, &results[0]), 0);
    ASSERT_EQ(results[0], dot) << "round " << round;
    ASSERT_NEAR(results[1], std::sqrt(squares), 1e-5);
    ASSERT_EQ(results[2], -1);
  }
}

TEST_F(Splitting, TheFirstOfEqualExtremesWins) {
  static const auto first_greatest = [](int n, const float* x, int incx) {
    int best = n > 0 && incx > 0 ? 1 : 0;
    for (int i = 0; i < n && incx > 0; ++i) {
      if (std::abs(element(x, n, incx, i)) > std::abs(element(x, n, incx, best - 1))) best = i + 1;
    }
    return best;
  };
  point_at(slot_cublasIsamax_v2, [](cublasHandle_t, int n, const float* x, int incx, int* index) {
    expect_within_limit(n, std::max(incx, 0));
    *index = first_greatest(n, x, incx);
    return CUBLAS_STATUS_SUCCESS;
  });
  for (int round = 0; round < 1000; ++round) {
    const int n = between(-7, 12), incx = between(-2, 7);
    const Vector x = numbers(100, 5);
    int64_t index = -1;
    ASSERT_EQ(split<Wide_cublasIsamax_v2>(n, x.data(), incx, &index), 0);
    ASSERT_EQ(index, first_greatest(n, x.data(), incx)) << "round " << round;
  }
}

TEST_F(Splitting, Transfers) {
  const Vector host = numbers(40);
  Vector device(40, 9);
  const Words words{12, 4, to_word(host.data()), 3, to_word(device.data()), 2, 0};
  ASSERT_EQ(WideCall(Wide_cublasSetVectorAsync::describe(), words, limit).run(), 0);
  for (size_t i = 0; i < 40; ++i)
    EXPECT_EQ(device[i], i < 24 && i % 2 == 0 ? host[i / 2 * 3] : 9) << i;
}

}  // namespace
}  // namespace cublas_lazy::bridge
