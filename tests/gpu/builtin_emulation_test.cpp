// f32 emulated by bf16, beside the native product and float64.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "src/backends/gpu/gemm/emulation.hpp"
#include "src/blas/api/gemm_arguments.hpp"
#include "tests/api/device.hpp"
#include "tests/gpu/shorthands.hpp"

namespace cublas_lazy::test {
namespace {

using Floats = std::vector<float>;

class BuiltinEmulation : public Device {
 protected:
  static constexpr size_t m = 67, n = 35, k = 1203;

  void SetUp() override {
    Device::SetUp();
    if (handle != nullptr && builtin::Launcher(nullptr).device().tier < Tier::tensor)
      GTEST_SKIP() << "this tier has no tensor cores for bf16";
  }

  /// With all 24 bits in use, and exponents from `least` up to `most`.
  Floats numbers(size_t count, int least, int most, bool has_signs = true) {
    Floats drawn(count);
    for (float& number : drawn) {
      const float sign = has_signs && random() % 2 == 0 ? -1 : 1;
      number = sign * std::ldexp(std::uniform_real_distribution<float>(1, 2)(random),
                                 std::uniform_int_distribution(least, most)(random));
    }
    return drawn;
  }

  /// A is transposed, so each sum runs along a column of both. C starts as 3.
  Floats product(const Floats& a, const Floats& b, bool emulates, float alpha = 1, float beta = 0) {
    float* c = upload(Floats(m * n, beta == 0 ? NAN : 3));
    const Product problem = blas::product_of({m,
                                              n,
                                              k,
                                              {upload(a), CUDA_R_32F, k, 0, CUBLAS_OP_T},
                                              {upload(b), CUDA_R_32F, k},
                                              {c, CUDA_R_32F, m},
                                              CUDA_R_32F,
                                              &alpha,
                                              &beta});
    const builtin::GemmCall native({problem}, {});
    EXPECT_TRUE(builtin::EmulatedGemm::takes(native));
    EXPECT_TRUE(emulates ? builtin::EmulatedGemm(problem, native, {}).queue()
                         : native.queue(native.best_plan()));
    return download(c, m * n);
  }

  /// Of one fused multiply-add after another.
  static Floats in_true_f32(const Floats& a, const Floats& b) {
    Floats c(m * n);
    for (size_t at = 0; at < m * n; ++at) {
      for (size_t p = 0; p < k; ++p) c[at] = std::fma(a[at % m * k + p], b[at / m * k + p], c[at]);
    }
    return c;
  }

  /// The greatest, as a share of the sum of the terms' magnitudes.
  static double error_of(const Floats& c, const Floats& a, const Floats& b) {
    double greatest = 0;
    for (size_t at = 0; at < m * n; ++at) {
      double sum = 0, magnitudes = 0;
      for (size_t p = 0; p < k; ++p) {
        const double term = double{a[at % m * k + p]} * b[at / m * k + p];
        sum += term;
        magnitudes += std::abs(term);
      }
      greatest =
          std::isnan(c[at]) ? HUGE_VAL : std::max(greatest, std::abs(c[at] - sum) / magnitudes);
    }
    return greatest;
  }

  std::mt19937 random{7};
};

TEST_F(BuiltinEmulation, ItsErrorIsNoWorseThanThatOfTrueF32AtAnyScale) {
  // The exponents of A and of B. The later ones lie outside the emulation's range.
  constexpr int ranges[][4] = {{0, 0, 0, 0},         {-25, 25, -25, 25},   {-102, -100, 90, 100},
                               {44, 46, 44, 46},     {-51, -50, -51, -50}, {-126, -110, 100, 126},
                               {-149, -127, 60, 70}, {-70, -65, -70, -65}, {127, 127, -30, -20}};
  for (const auto& [least_a, most_a, least_b, most_b] : ranges) {
    const bool has_signs = most_a != 0;
    const Floats a = numbers(m * k, least_a, most_a, has_signs);
    const Floats b = numbers(n * k, least_b, most_b, has_signs);
    EXPECT_LE(error_of(product(a, b, true), a, b), 1.25 * error_of(in_true_f32(a, b), a, b))
        << least_a << " " << least_b;
  }
}

TEST_F(BuiltinEmulation, AProductWithOnesAndZerosKeepsEveryBit) {
  const Floats a = numbers(m * k, -60, 60);
  Floats b(n * k);
  for (size_t column = 0; column < n; ++column) b[column * k + column * 31] = 1;
  EXPECT_EQ(product(a, b, true), in_true_f32(a, b));
}

TEST_F(BuiltinEmulation, NanAndInfinityReachJustTheElementsThatTheyWould) {
  Floats a = numbers(m * k, 0, 0, false), b = numbers(n * k, 0, 0, false);
  a[5] = INFINITY;
  a[3 * k + 700] = NAN;
  b[k + 5] = 0;
  b[4 * k + 9] = -INFINITY;
  const Floats emulated = product(a, b, true), truth = in_true_f32(a, b);
  for (size_t at = 0; at < m * n; ++at)
    EXPECT_THAT(emulated[at], testing::NanSensitiveFloatNear(truth[at], 0.1F)) << at;
}

TEST_F(BuiltinEmulation, TheScalarsCountOnceWhicheverProductComputes) {
  for (const float number : {0.5F, 0x1p-120F}) {
    const Floats a(m * k, number), b(n * k, 1 / number);
    EXPECT_THAT(product(a, b, true, 2, 5), testing::Each(2 * k + 15));
    EXPECT_THAT(product(Floats(m * k, NAN), b, true, 0, 5), testing::Each(15));
  }
}

using BuiltinLargeEmulation = BuiltinEmulation;

TEST_F(BuiltinLargeEmulation, ItTakesPermission) {
  constexpr int side = 2048, emulating_math = 4;
  constexpr auto emulated_type = static_cast<cublasComputeType_t>(78);
  const float* a = upload(numbers(size_t{side} * side, -2, 2));
  float* c = upload(Floats(size_t{side} * side));
  const auto result = [&](cublasComputeType_t compute, int mode) {
    EXPECT_EQ(cublasSetMathMode(handle, static_cast<cublasMath_t>(mode)), success);
    EXPECT_EQ(
        cublasGemmEx(handle, none, none, side, side, side, &one, a, CUDA_R_32F, side, a, CUDA_R_32F,
                     side, &zero, c, CUDA_R_32F, side, compute, CUBLAS_GEMM_DEFAULT),
        success);
    return download(c, side);
  };
  const Floats native = result(CUBLAS_COMPUTE_32F_PEDANTIC, 0);
  const Floats emulated = result(emulated_type, 0);
  EXPECT_THAT(emulated, testing::Pointwise(testing::FloatNear(0.02F), native));
  if (builtin::Launcher(nullptr).device().tier == Tier::hopper) {
    EXPECT_NE(emulated, native);
  }
  EXPECT_EQ(result(CUBLAS_COMPUTE_32F, emulating_math), emulated);
  EXPECT_EQ(result(CUBLAS_COMPUTE_32F, 0), native);
  EXPECT_EQ(result(CUBLAS_COMPUTE_32F_PEDANTIC, emulating_math), native);
  EXPECT_EQ(result(CUBLAS_COMPUTE_32F, emulating_math | CUBLAS_PEDANTIC_MATH), native);
}

}  // namespace
}  // namespace cublas_lazy::test
