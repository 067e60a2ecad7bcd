// The builtin GEMM on random real numbers, beside NVIDIA's and a float64 reference. CTest runs this
// once for each tier. BUILTIN_CASES sets the number of cases for each type. BUILTIN_ALONE leaves
// cuBLAS out, whose own kernels fault under racecheck.
#include <cublas_lazy/cublas_lazy.h>
#include <dlfcn.h>

#include <cstring>

#include "src/entry/signatures.hpp"
#include "tests/api/device.hpp"
#include "tests/api/gemm_case.hpp"

namespace cublas_lazy::test {
namespace {

/// A result is right if it is within (sum * (k + 4) + input) * S + output * |reference|, where S is
/// the sum of the magnitudes of its terms. These are two units of roundoff, as tensor cores
/// truncate.
struct Precision {
  const char* name;
  Types types;
  double sum;
  double input;
  double output;
};

void PrintTo(const Precision& precision, std::ostream* out) { *out << precision.name; }

constexpr double single = 0x1p-23, twice = 0x1p-52, half = 0x1p-10, brain = 0x1p-7;
constexpr cublasComputeType_t f32_sums = CUBLAS_COMPUTE_32F;

const Precision precisions[] = {
    {"f32", {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, f32_sums}, single, 0, 0},
    {"tf32",
     {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
     single,
     2 * half,
     0},
    {"f64", {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F}, twice, 0, 0},
    {"c32", {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, f32_sums}, 2 * single, 0, 0},
    {"c64", {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F}, 2 * twice, 0, 0},
    {"f16", {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, f32_sums}, single, 0, half},
    {"f16_alone", {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F}, single, 0, half},
    {"f16_to_f32", {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, f32_sums}, single, 0, 0},
    {"bf16", {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, f32_sums}, single, 0, brain},
    {"bf16_to_f32", {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, f32_sums}, single, 0, 0},
    {"int8", {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I}, 0, 0, 0},
    {"int8_to_f32", {CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, f32_sums}, single, 0, 0}};

/// Matrices on the device. All around them is NaN, and the last ends where their allocation does.
class Batch {
 public:
  struct Shape {
    int rows, columns, count, ld, offset;
    long long stride;
  };

  template <class Draw>
  Batch(cudaDataType type, const Shape& its_shape, Draw draw) : shape(its_shape), type_(type) {
    std::vector<Number> drawn(place(shape.count - 1, shape.rows - 1, shape.columns - 1) + 1,
                              Number(NAN, NAN));
    for_each([&](size_t at, int, int, int) { drawn[at] = draw(); });
    bytes_ = encode(drawn, type);
    values = decode(bytes_, type);
    EXPECT_EQ(cudaMalloc(&memory_, bytes_.size()), cudaSuccess);
    restore();
  }
  ~Batch() { cudaFree(memory_); }
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  size_t place(int member, int row, int column) const {
    return static_cast<size_t>(shape.offset + member * shape.stride + row +
                               int64_t{column} * shape.ld);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (int member = 0; member < shape.count; ++member) {
      for (int column = 0; column < shape.columns; ++column) {
        for (int row = 0; row < shape.rows; ++row)
          visit(place(member, row, column), member, row, column);
      }
    }
  }

  Number after(cublasOperation_t op, int member, int row, int column) const {
    if (op == CUBLAS_OP_N) return values[place(member, row, column)];
    return op == CUBLAS_OP_T ? values[place(member, column, row)]
                             : std::conj(values[place(member, column, row)]);
  }

  void* matrix(int member = 0) const {
    return static_cast<char*>(memory_) + place(member, 0, 0) * element_size(type_);
  }

  /// What the device holds now; it then gets its first contents back.
  Bytes take() const {
    Bytes now(bytes_.size());
    EXPECT_EQ(cudaMemcpy(now.data(), memory_, now.size(), cudaMemcpyDeviceToHost), cudaSuccess);
    restore();
    return now;
  }

  bool has_its_padding(Bytes now) const {
    const size_t size = element_size(type_);
    for_each(
        [&](size_t at, int, int, int) { std::memcpy(&now[at * size], &bytes_[at * size], size); });
    return now == bytes_;
  }

  Shape shape;
  std::vector<Number> values;

 private:
  void restore() const {
    EXPECT_EQ(cudaMemcpy(memory_, bytes_.data(), bytes_.size(), cudaMemcpyHostToDevice),
              cudaSuccess);
  }

  cudaDataType type_;
  Bytes bytes_;
  void* memory_ = nullptr;
};

double magnitude(Number number) { return std::abs(number.real()) + std::abs(number.imag()); }

class BuiltinGemm : public Device, public testing::WithParamInterface<Precision> {
 protected:
  void SetUp() override {
    Device::SetUp();
    if (handle == nullptr) return;
    ASSERT_EQ(cublas_lazy_get_backend(), CUBLAS_LAZY_BACKEND_BUILTIN);
    if (std::getenv("BUILTIN_ALONE") != nullptr) return;
    static void* cublas = dlopen(CUBLAS_LAZY_OWN_CUBLAS, RTLD_NOW);
    if (cublas == nullptr) GTEST_SKIP() << "no cuBLAS to compare with: " << CUBLAS_LAZY_OWN_CUBLAS;
    if (their_handle == nullptr) {
      ASSERT_EQ(reinterpret_cast<signature_cublasCreate_v2*>(dlsym(cublas, "cublasCreate_v2"))(
                    &their_handle),
                0);
      reinterpret_cast<signature_cublasSetMathMode*>(dlsym(cublas, "cublasSetMathMode"))(
          their_handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    }
    their_gemm = reinterpret_cast<signature_cublasGemmStridedBatchedEx*>(
        dlsym(cublas, "cublasGemmStridedBatchedEx"));
  }

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }

  /// Often around the edge of a tile.
  int size() { return between(0, 5) == 0 ? between(1, 2) * 128 + between(-1, 9) : between(1, 70); }

  Number number(int greatest_whole) {
    if (types.input == CUDA_R_8I) return between(-greatest_whole, greatest_whole);
    std::uniform_real_distribution<double> part(-1, 1);
    return {part(random_),
            types.input == CUDA_C_32F || types.input == CUDA_C_64F ? part(random_) : 0};
  }

  Number scalar() {
    return between(0, 5) == 0 ? 0 : decode(encode({number(3)}, types.scalar), types.scalar)[0];
  }

  Batch::Shape shape(cublasOperation_t op, int rows, int columns, int count, bool is_aligned) {
    if (op != CUBLAS_OP_N) std::swap(rows, columns);
    const int unit = is_aligned ? 16 : 1;
    const int ld = (rows + between(0, 3) + unit - 1) / unit * unit;
    return {rows,
            columns,
            count,
            ld,
            between(0, 7) * unit,
            static_cast<long long>(ld) * columns + int64_t{unit} * between(0, 2)};
  }

  /// Gives whether cuBLAS could take part.
  bool check_one_case();

  const Types types = GetParam().types;
  static inline cublasHandle_t their_handle = nullptr;
  signature_cublasGemmStridedBatchedEx* their_gemm = nullptr;

 private:
  std::mt19937 random_{20261225};
};

bool BuiltinGemm::check_one_case() {
  const bool is_aligned = between(0, 1) == 0;
  const bool suits_int8 = types.input == CUDA_R_8I && is_aligned && between(0, 3) != 0;
  const auto op_a = suits_int8 ? CUBLAS_OP_T : static_cast<cublasOperation_t>(between(0, 2));
  const auto op_b = suits_int8 ? CUBLAS_OP_N : static_cast<cublasOperation_t>(between(0, 2));
  const int m = size(), n = size(), k = size(), count = between(0, 3) == 0 ? between(2, 3) : 1;
  const Number alpha = scalar(), beta = scalar();
  const auto input = [&] { return alpha == Number() ? Number(NAN) : number(127); };
  const Batch a(types.input, shape(op_a, m, k, count, is_aligned), input);
  const Batch b(types.input, shape(op_b, k, n, count, is_aligned), input);
  const Batch c(types.output, shape(CUBLAS_OP_N, m, n, count, is_aligned),
                [&] { return beta == Number() ? Number(NAN) : number(127); });
  SCOPED_TRACE(testing::Message() << m << "x" << n << "x" << k << " ops " << op_a << op_b
                                  << " count " << count << " aligned " << is_aligned << " alpha "
                                  << alpha << " beta " << beta);
  Bytes scalars = encode({alpha, beta}, types.scalar);
  const auto strided = [&](signature_cublasGemmStridedBatchedEx* gemm, cublasHandle_t its_handle) {
    return gemm(its_handle, op_a, op_b, m, n, k, scalars.data(), a.matrix(), types.input,
                a.shape.ld, a.shape.stride, b.matrix(), types.input, b.shape.ld, b.shape.stride,
                &scalars[scalars.size() / 2], c.matrix(), types.output, c.shape.ld, c.shape.stride,
                count, types.compute, CUBLAS_GEMM_DEFAULT);
  };
  EXPECT_EQ(strided(cublasGemmStridedBatchedEx, handle), CUBLAS_STATUS_SUCCESS);
  const Bytes bytes = c.take();
  EXPECT_TRUE(c.has_its_padding(bytes));

  // Again through arrays of pointers, with the scalars on the device: the very same bits.
  std::vector<void*> pointers;
  for (const Batch* batch : {&a, &b, &c}) {
    for (int member = 0; member < 3; ++member)
      pointers.push_back(batch->matrix(std::min(member, count - 1)));
  }
  void** arrays = upload(pointers);
  const unsigned char* on_device = upload(scalars);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  EXPECT_EQ(cublasGemmBatchedEx(handle, op_a, op_b, m, n, k, on_device, arrays, types.input,
                                a.shape.ld, arrays + 3, types.input, b.shape.ld,
                                on_device + scalars.size() / 2, arrays + 6, types.output,
                                c.shape.ld, count, types.compute, CUBLAS_GEMM_DEFAULT),
            CUBLAS_STATUS_SUCCESS);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  EXPECT_TRUE(c.take() == bytes);

  // cuBLAS can read A and B when alpha is 0, and takes int8 in few layouts.
  const bool has_theirs = their_gemm != nullptr && alpha != Number() &&
                          (types.input != CUDA_R_8I || suits_int8) &&
                          strided(their_gemm, their_handle) == CUBLAS_STATUS_SUCCESS;
  const std::vector<Number> ours = decode(bytes, types.output);
  const std::vector<Number> theirs = has_theirs ? decode(c.take(), types.output) : ours;
  int wrong = 0, unlike_theirs = 0;
  c.for_each([&](size_t at, int member, int row, int column) {
    Number sum;
    double terms = 0;
    for (int p = 0; p < k && alpha != Number(); ++p) {
      const Number x = a.after(op_a, member, row, p), y = b.after(op_b, member, p, column);
      sum += x * y;
      terms += magnitude(x) * magnitude(y);
    }
    const Number kept = beta == Number() ? 0 : beta * c.values[at];
    const Number expected = alpha * sum + kept;
    terms = magnitude(alpha) * terms + magnitude(kept);
    const Precision& precision = GetParam();
    const double bound = (precision.sum * (k + 4) + precision.input) * terms +
                         precision.output * (magnitude(expected) + 0x1p-14);
    // With f16 as the compute type cuBLAS also sums in it; we sum in f32.
    const double their_bound = bound + (types.scalar == CUDA_R_16F ? half * (k + 4) * terms : 0);
    wrong += magnitude(ours[at] - expected) <= bound ? 0 : 1;
    unlike_theirs += magnitude(ours[at] - theirs[at]) <= bound + their_bound ? 0 : 1;
  });
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(unlike_theirs, 0);
  return has_theirs;
}

TEST_P(BuiltinGemm, AgreesWithCublasAndFloat64) {
  const char* wanted = std::getenv("BUILTIN_CASES");
  const int cases = wanted != nullptr ? std::atoi(wanted) : 250;
  int beside_cublas = 0;
  for (int round = 0; round < cases && !HasFailure(); ++round)
    beside_cublas += check_one_case() ? 1 : 0;
  EXPECT_GE(beside_cublas, their_gemm != nullptr ? cases / 20 : 0);
  std::printf("%s: %d cases, %d of them beside cuBLAS\n", GetParam().name, cases, beside_cublas);
}

INSTANTIATE_TEST_SUITE_P(Types, BuiltinGemm, testing::ValuesIn(precisions),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace cublas_lazy::test
