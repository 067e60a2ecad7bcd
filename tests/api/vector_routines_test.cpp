// The routines beside GEMM, on small whole numbers whose results are exact.
#include <gmock/gmock.h>

#include <cstring>

#include "tests/api/device.hpp"
#include "tests/api/gemm_case.hpp"

namespace cublas_lazy::test {
namespace {

constexpr cublasStatus_t success = CUBLAS_STATUS_SUCCESS;
using Numbers = std::vector<Number>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define ROUTINES(Name, ElementType, RealType, data_type, T, RealT, t, conjugated_dot) \
  struct Name {                                                                       \
    using Element = ElementType;                                                      \
    using Real = RealType;                                                            \
    static constexpr cudaDataType type = data_type;                                   \
    static constexpr auto axpy = cublas##T##axpy_v2;                                  \
    static constexpr auto scal = cublas##T##scal_v2;                                  \
    static constexpr auto copy = cublas##T##copy_v2;                                  \
    static constexpr auto gemv = cublas##T##gemv_v2;                                  \
    static constexpr auto geam = cublas##T##geam;                                     \
    static constexpr auto dot = conjugated_dot;                                       \
    static constexpr auto nrm2 = cublas##RealT##nrm2_v2;                              \
    static constexpr auto asum = cublas##RealT##asum_v2;                              \
    static constexpr auto amax = cublasI##t##amax_v2;                                 \
    static constexpr auto amin = cublasI##t##amin_v2;                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)
ROUTINES(Single, float, float, CUDA_R_32F, S, S, s, cublasSdot_v2);
ROUTINES(Double, double, double, CUDA_R_64F, D, D, d, cublasDdot_v2);
ROUTINES(Complex, cuComplex, float, CUDA_C_32F, C, Sc, c, cublasCdotc_v2);
ROUTINES(DoubleComplex, cuDoubleComplex, double, CUDA_C_64F, Z, Dz, z, cublasZdotc_v2);

struct Vector {
  int count;
  int stride;
  Numbers memory;

  Number& operator[](int i) {
    return memory[static_cast<size_t>(stride < 0 ? (i - count + 1) * stride : i * stride)];
  }
};

template <class Routines>
class VectorRoutines : public Device {
 protected:
  using Element = typename Routines::Element;
  using Real = typename Routines::Real;
  static constexpr bool is_complex = sizeof(Element) > sizeof(Real);

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }
  int stride() { return between(1, 3) * (between(0, 2) == 0 ? -1 : 1); }
  int length() { return between(0, 9) == 0 ? between(9000, 20000) : between(1, 600); }
  Number number() {
    return {static_cast<double>(between(-3, 3)), is_complex ? between(-3, 3) : 0.0};
  }

  Numbers numbers(int count) {
    Numbers values(static_cast<size_t>(count));
    for (Number& value : values) value = number();
    return values;
  }

  Vector vector(int count, int step) { return {count, step, numbers(count * std::abs(step))}; }

  Element* on_device(const Numbers& values) {
    return reinterpret_cast<Element*>(upload(encode(values, Routines::type)));
  }

  template <class Value>
  std::vector<Value> read(const Value* values, size_t count, bool is_on_host = false) {
    return is_on_host ? std::vector<Value>(values, values + count) : download(values, count);
  }

  Numbers read(const Element* values, size_t count, bool is_on_host = false) {
    const auto parts =
        read<Real>(reinterpret_cast<const Real*>(values), count * (is_complex ? 2 : 1), is_on_host);
    Numbers found;
    for (size_t i = 0; i < count; ++i)
      found.push_back(is_complex ? Number(parts[2 * i], parts[2 * i + 1]) : Number(parts[i]));
    return found;
  }

  /// Picks a pointer mode, and puts scalars where it wants them.
  Element* scalars(const Numbers& values) {
    uses_host = between(0, 1) == 0;
    cublasSetPointerMode(handle, uses_host ? CUBLAS_POINTER_MODE_HOST : CUBLAS_POINTER_MODE_DEVICE);
    const Bytes bytes = encode(values, Routines::type);
    std::memcpy(host_scalars_, bytes.data(), bytes.size());
    return uses_host ? host_scalars_ : on_device(values);
  }

  bool uses_host = true;

 private:
  std::mt19937 random_{7};
  alignas(16) Element host_scalars_[8];
};

using AllTypes = testing::Types<Single, Double, Complex, DoubleComplex>;
TYPED_TEST_SUITE(VectorRoutines, AllTypes, );

TYPED_TEST(VectorRoutines, AxpyScalAndCopy) {
  for (int round = 0; round < 20; ++round) {
    const int n = this->length();
    Vector x = this->vector(n, this->stride()), y = this->vector(n, this->stride()),
           z = this->vector(n, this->stride());
    const Number alpha = this->number();
    auto* scalar = this->scalars({alpha});
    auto* its_x = this->on_device(x.memory);
    auto* its_y = this->on_device(y.memory);
    auto* its_z = this->on_device(z.memory);
    ASSERT_EQ(TypeParam::axpy(this->handle, n, scalar, its_x, x.stride, its_y, y.stride), success);
    ASSERT_EQ(TypeParam::copy(this->handle, n, its_y, y.stride, its_z, z.stride), success);
    ASSERT_EQ(TypeParam::scal(this->handle, n, scalar, its_z, z.stride), success);
    for (int i = 0; i < n; ++i) z[i] = (y[i] + alpha * x[i]) * (z.stride > 0 ? alpha : 1);
    ASSERT_TRUE(this->read(its_z, z.memory.size()) == z.memory) << "round " << round;
  }
}

TYPED_TEST(VectorRoutines, Reductions) {
  using Part = typename TypeParam::Real;
  for (int round = 0; round < 20; ++round) {
    const int n = round == 0 ? 0 : this->length();
    Vector x = this->vector(std::max(n, 1), this->stride()),
           y = this->vector(std::max(n, 1), this->stride());
    Number dot;
    double squares = 0, sum = 0;
    int greatest = 0, least = 0;
    const auto size = [&](int index) {
      return std::abs(x[index - 1].real()) + std::abs(x[index - 1].imag());
    };
    for (int i = 0; i < n; ++i) dot += std::conj(x[i]) * y[i];
    for (int i = 1; i <= n && x.stride > 0; ++i) {
      squares += std::norm(x[i - 1]);
      sum += size(i);
      if (i == 1 || size(i) > size(greatest)) greatest = i;
      if (i == 1 || size(i) < size(least)) least = i;
    }
    auto* results = this->scalars(Numbers(8, -1));
    auto* reals = reinterpret_cast<Part*>(results + 2);
    auto* indices = reinterpret_cast<int*>(results + 4);
    auto* its_x = this->on_device(x.memory);
    ASSERT_EQ(TypeParam::dot(this->handle, n, its_x, x.stride, this->on_device(y.memory), y.stride,
                             results),
              success);
    ASSERT_EQ(TypeParam::nrm2(this->handle, n, its_x, x.stride, reals), success);
    ASSERT_EQ(TypeParam::asum(this->handle, n, its_x, x.stride, reals + 1), success);
    ASSERT_EQ(TypeParam::amin(this->handle, n, its_x, x.stride, indices + 1), success);
    ASSERT_EQ(TypeParam::amax(this->handle, n, its_x, x.stride, indices), success);
    SCOPED_TRACE(testing::Message()
                 << "n " << n << " stride " << x.stride << " on the host " << this->uses_host);
    EXPECT_EQ(this->read(results, 2, this->uses_host), Numbers({dot, -1}));
    const std::vector<Part> found = this->template read<Part>(reals, 2, this->uses_host);
    EXPECT_NEAR(found[0], std::sqrt(squares), 1e-5 * std::sqrt(squares));
    EXPECT_EQ(found[1], sum);
    EXPECT_THAT(this->template read<int>(indices, 2, this->uses_host),
                testing::ElementsAre(greatest, least));
  }
}

Number element_after(cublasOperation_t op, const Numbers& matrix, int ld, int row, int column) {
  if (op != CUBLAS_OP_N) std::swap(row, column);
  const Number element = matrix[static_cast<size_t>(row + int64_t{column} * ld)];
  return op == CUBLAS_OP_C ? std::conj(element) : element;
}

TYPED_TEST(VectorRoutines, Gemv) {
  for (int round = 0; round < 30; ++round) {
    const auto op = static_cast<cublasOperation_t>(round % 3);
    const int m = this->between(1, 90), n = this->between(1, 90), lda = m + this->between(0, 3);
    const Number alpha = this->number(), beta = round % 4 == 0 ? 0 : this->number();
    const Numbers a = this->numbers(lda * n);
    Vector x = this->vector(op == CUBLAS_OP_N ? n : m, this->stride()),
           y = this->vector(op == CUBLAS_OP_N ? m : n, this->stride());
    for (int i = 0; i < y.count && beta == Number(); ++i) y[i] = NAN;
    auto* scalars = this->scalars({alpha, beta});
    auto* its_y = this->on_device(y.memory);
    ASSERT_EQ(TypeParam::gemv(this->handle, op, m, n, scalars, this->on_device(a), lda,
                              this->on_device(x.memory), x.stride, scalars + 1, its_y, y.stride),
              success);
    for (int i = 0; i < y.count; ++i) {
      Number sum;
      for (int j = 0; j < x.count; ++j) sum += element_after(op, a, lda, i, j) * x[j];
      y[i] = alpha * sum + (beta == Number() ? 0 : beta * y[i]);
    }
    ASSERT_TRUE(this->read(its_y, y.memory.size()) == y.memory) << "round " << round;
  }
}

TYPED_TEST(VectorRoutines, Geam) {
  constexpr int ld = 40;
  for (int round = 0; round < 18; ++round) {
    const auto op_a = static_cast<cublasOperation_t>(round % 3),
               op_b = static_cast<cublasOperation_t>(round / 3 % 3);
    const int m = this->between(1, ld), n = this->between(1, ld);
    const Number alpha = this->number(), beta = round % 4 == 0 ? 0 : this->number();
    const Numbers a = this->numbers(ld * ld),
                  b = beta == Number() ? Numbers(a.size(), NAN) : this->numbers(ld * ld);
    Numbers c = op_a == CUBLAS_OP_N ? a : this->numbers(ld * ld);
    auto* scalars = this->scalars({alpha, beta});
    auto* its_c = this->on_device(c);
    auto* its_a = op_a == CUBLAS_OP_N ? its_c : this->on_device(a);
    ASSERT_EQ(TypeParam::geam(this->handle, op_a, op_b, m, n, scalars, its_a, ld, scalars + 1,
                              this->on_device(b), ld, its_c, ld),
              success);
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < m; ++i) {
        c[static_cast<size_t>(i) + static_cast<size_t>(j) * ld] =
            alpha * element_after(op_a, a, ld, i, j) +
            (beta == Number() ? 0 : beta * element_after(op_b, b, ld, i, j));
      }
    }
    ASSERT_TRUE(this->read(its_c, c.size()) == c) << "round " << round;
  }
}

using VectorEdges = Device;

TEST_F(VectorEdges, ANormNeitherOverflowsNorVanishes) {
  for (const double scale : {1e-300, 1e-160, 1.0, 1e160, 1e300}) {
    double norm = 0;
    ASSERT_EQ(cublasDnrm2(handle, 2, upload(std::vector{3 * scale, -4 * scale}), 1, &norm),
              success);
    EXPECT_NEAR(norm / scale, 5, 1e-14) << scale;
  }
  float norm = 0;
  ASSERT_EQ(cublasSnrm2(handle, 2, upload(std::vector{3e30F, 4e30F}), 1, &norm), success);
  EXPECT_FLOAT_EQ(norm, 5e30F);
  ASSERT_EQ(cublasSnrm2(handle, 2, upload(std::vector{1.0F, NAN}), 1, &norm), success);
  EXPECT_TRUE(std::isnan(norm));
}

TEST_F(VectorEdges, ARealFactorAndAProductWithoutConjugation) {
  cuComplex* x = upload(std::vector<cuComplex>{{1, 2}});
  const float three = 3;
  cuComplex square{};
  ASSERT_EQ(cublasCsscal(handle, 1, &three, x, 1), success);
  ASSERT_EQ(cublasCdotu(handle, 1, x, 1, x, 1, &square), success);
  EXPECT_EQ(std::pair(square.x, square.y), std::pair(-27.0F, 36.0F));
}

TEST_F(VectorEdges, AModifiedRotationOfExtremeWeightsKeepsTheLengthAndClearsY) {
  for (const auto& [weight_of_x, weight_of_y] :
       {std::pair{1e-20, 2e-20}, {3e20, 1e20}, {1e-20, 1e20}, {2.0, 1e-30}}) {
    double d1 = weight_of_x;
    double d2 = weight_of_y;
    double length = 3;
    const double y = -2;
    double h[5] = {};
    ASSERT_EQ(cublasDrotmg(handle, &d1, &d2, &length, &y, h), success);
    EXPECT_NEAR(d1 * length * length / (9 * weight_of_x + 4 * weight_of_y), 1, 1e-14);
    double* pair = upload(std::vector{3, y});
    ASSERT_EQ(cublasDrotm(handle, 1, pair, 1, pair + 1, 1, h), success);
    const std::vector<double> rotated = download(pair, 2);
    EXPECT_NEAR(rotated[0] / length, 1, 1e-14) << weight_of_x;
    EXPECT_NEAR(rotated[1] * std::sqrt(d2 / d1) / length, 0, 1e-14) << weight_of_x;
  }
}

TEST_F(VectorEdges, BadArgumentsLeaveTheOutputAlone) {
  constexpr cublasStatus_t invalid = CUBLAS_STATUS_INVALID_VALUE;
  constexpr cublasOperation_t none = CUBLAS_OP_N;
  const float* a = upload(std::vector<float>(16, 1));
  float* y = upload(std::vector<float>(16, 5));
  const float two = 2;
  EXPECT_EQ(cublasSaxpy(nullptr, 4, &two, a, 1, y, 1), CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_EQ(cublasSaxpy(handle, -1, &two, a, 1, y, 1), success);
  EXPECT_EQ(cublasSscal(handle, 4, &two, y, 0), success);
  EXPECT_EQ(cublasSgemv(handle, CUBLAS_OP_T, 4, 2, &two, a, 3, a, 1, &two, y, 1), invalid);
  EXPECT_EQ(cublasSgemv(handle, none, 4, 0, &two, a, 4, a, 1, &two, y, 1), success);
  EXPECT_EQ(cublasSgeam(handle, none, none, 4, 4, &two, a, 3, &two, a, 4, y, 4), invalid);
  EXPECT_EQ(cublasSgeam(handle, CUBLAS_OP_T, none, 4, 4, &two, y, 4, &two, a, 4, y, 4), invalid);
  EXPECT_EQ(cublasSgeam(handle, none, none, 4, -1, &two, a, 4, &two, a, 4, y, 4), invalid);
  // cuBLAS 13.1 lets the writes race.
  if (is_ours()) {
    EXPECT_EQ(cublasSgemv(handle, none, 4, 4, &two, a, 4, a, 1, &two, y, 0), invalid);
  }
  EXPECT_THAT(download(y, 16), testing::Each(5));
}

}  // namespace
}  // namespace cublas_lazy::test
