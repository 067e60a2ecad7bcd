// Grouped GEMM, the hints, graph capture and sizes past 32 bits: fallback beside native.
#include <cublas_lazy/compat.h>

#include "tests/gpu/beside_native.hpp"

namespace cublas_lazy::test {
namespace {

constexpr cublasStatus_t success = CUBLAS_STATUS_SUCCESS;
constexpr cublasOperation_t none = CUBLAS_OP_N;

class Fallbacks : public BesideNative {
 protected:
  template <class Element>
  std::vector<Element> numbers(size_t count) {
    std::vector<Element> values(count);
    for (Element& value : values) value = static_cast<Element>(static_cast<float>(between(-2, 2)));
    return values;
  }

  /// `multiply(side, ...)` takes the arguments of cublasSgemmGroupedBatched after the handle.
  template <class Size, class Element, class Scalar, class Multiply>
  void compare_grouped(Multiply multiply) {
    constexpr size_t room = 1024, most = 12;
    Element* matrices = upload(numbers<Element>(3 * most * room));
    const std::vector<Element> c_before = numbers<Element>(most * room);
    std::vector<Element*> pointers(3 * most);
    for (size_t i = 0; i < pointers.size(); ++i) pointers[i] = matrices + (i ^ 1) * room;
    Element** arrays = upload(pointers);
    for (int round = 0; round < 60; ++round) {
      const auto count = static_cast<Size>(between(0, 4));
      std::array<cublasOperation_t, 4> transa{}, transb{};
      std::array<Size, 4> m{}, n{}, k{}, ld{}, members{};
      for (size_t i = 0; i < 4; ++i) {
        transa[i] = static_cast<cublasOperation_t>(between(0, 2));
        transb[i] = static_cast<cublasOperation_t>(between(0, 2));
        for (auto* sizes : {&m, &n, &k}) (*sizes)[i] = between(0, 24);
        ld[i] = between(0, 30) == 0 ? 3 : 8 * between(3, 4);
        members[i] = between(0, 3);
      }
      const std::vector<Scalar> alpha = numbers<Scalar>(4), beta = numbers<Scalar>(4);
      std::array<cublasStatus_t, 2> statuses{};
      std::array<std::vector<float>, 2> results;
      for (const size_t side : {0U, 1U}) {
        Element* c = matrices + 2 * most * room;
        ASSERT_EQ(
            cudaMemcpy(c, c_before.data(), most * room * sizeof(Element), cudaMemcpyHostToDevice),
            0);
        wait();
        statuses[side] = multiply(side, transa.data(), transb.data(), m.data(), n.data(), k.data(),
                                  alpha.data(), arrays, ld.data(), arrays + most, ld.data(),
                                  beta.data(), arrays + 2 * most, ld.data(), count, members.data());
        wait();
        for (const Element value : download(c, most * room))
          results[side].push_back(static_cast<float>(value));
      }
      ASSERT_EQ(statuses[1], statuses[0]) << "round " << round;
      ASSERT_TRUE(results[1] == results[0]) << "round " << round;
    }
  }

  template <class Size, class Element, class Both>
  void compare_typed(Both both) {
    compare_grouped<Size, Element, Element>(
        [&](size_t side, auto... rest) { return both[side](handle, rest...); });
  }

  template <class Size, class Element, class Scalar, class Both>
  void compare_ex(Both both, cudaDataType type, cublasComputeType_t compute) {
    compare_grouped<Size, Element, Scalar>([&](size_t side, auto* transa, auto* transb, auto* m,
                                               auto* n, auto* k, auto* alpha, auto* a, auto* lda,
                                               auto* b, auto* ldb, auto* beta, auto* c, auto* ldc,
                                               Size count, auto* members) {
      return both[side](handle, transa, transb, m, n, k, alpha, reinterpret_cast<void**>(a), type,
                        lda, reinterpret_cast<void**>(b), type, ldb, beta,
                        reinterpret_cast<void**>(c), type, ldc, count, members, compute);
    });
  }

  template <class Value, class Setters, class Getters>
  void compare_setting(Setters setters, Getters getters, std::initializer_list<int> values) {
    std::array<std::vector<int>, 2> seen;
    for (const size_t side : {0U, 1U}) {
      Value value{};
      seen[side] = {getters[side](handle, &value), static_cast<int>(value),
                    getters[side](nullptr, &value)};
      for (const int wanted : values) {
        seen[side].push_back(setters[side](handle, static_cast<Value>(wanted)));
        seen[side].push_back(getters[side](handle, &value));
        seen[side].push_back(static_cast<int>(value));
      }
    }
    EXPECT_EQ(seen[1], seen[0]);
  }
};

TEST_F(Fallbacks, GroupedGemm) {
  compare_typed<int, float>(BOTH(cublasSgemmGroupedBatched));
  compare_typed<int, double>(BOTH(cublasDgemmGroupedBatched));
  compare_typed<int64_t, float>(BOTH(cublasSgemmGroupedBatched_64));
  compare_typed<int64_t, double>(BOTH(cublasDgemmGroupedBatched_64));
  compare_ex<int, __half, float>(BOTH(cublasGemmGroupedBatchedEx), CUDA_R_16F, CUBLAS_COMPUTE_32F);
  compare_ex<int, double, double>(BOTH(cublasGemmGroupedBatchedEx), CUDA_R_64F, CUBLAS_COMPUTE_64F);
  compare_ex<int64_t, __nv_bfloat16, float>(BOTH(cublasGemmGroupedBatchedEx_64), CUDA_R_16BF,
                                            CUBLAS_COMPUTE_32F);
  ASSERT_EQ(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE), success);
  compare_typed<int, float>(BOTH(cublasSgemmGroupedBatched));
}

TEST_F(Fallbacks, Hints) {
#define COMPARE(Value, name, ...) \
  compare_setting<Value>(BOTH(cublasSet##name), BOTH(cublasGet##name), {__VA_ARGS__})
  COMPARE(int, SmCountTarget, 8, -1, 100000, 0);
  COMPARE(cublasEmulationStrategy_t, EmulationStrategy, 2, 3, 0);
#if CUBLAS_LAZY_BLAS_HEADERS >= 130100
  COMPARE(cudaEmulationSpecialValuesSupport, EmulationSpecialValuesSupport, 0, 3, 0xffff);
  COMPARE(cudaEmulationMantissaControl, FixedPointEmulationMantissaControl, 1, 0);
  COMPARE(int, FixedPointEmulationMaxMantissaBitCount, 40, -1, 0);
  COMPARE(int, FixedPointEmulationMantissaBitOffset, 4, -4, 0);
  int bits = 0;
  int* pointer = &bits;
  EXPECT_EQ(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, pointer),
            CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(cublasGetFixedPointEmulationMantissaBitCountPointer(handle, &pointer), success);
  EXPECT_EQ(pointer, nullptr);
#endif
  char* workspace = upload(std::vector<char>(1 << 20));
  const auto set_workspace = BOTH(cublasSetWorkspace_v2);
  for (char* start : {workspace + 4, workspace}) {
    for (const size_t size : {0U, 65536U}) {
      EXPECT_EQ(set_workspace[1](handle, start, size), set_workspace[0](handle, start, size))
          << start - workspace << " " << size;
    }
  }
}

TEST_F(Fallbacks, StayInStreamOrderUnderCapture) {
  float* x = upload(std::vector<float>{1, 2, 9, 4, 1, 0, 0, 0});
  auto* index = upload(std::vector<int64_t>{-1});
  wait();
  ASSERT_EQ(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE), success);
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_EQ(cublasSgemvStridedBatched(handle, none, 2, 1, x + 4, x, 2, 0, x + 3, 1, 0, x + 5, x + 6,
                                      1, 0, 1),
            success);
  EXPECT_EQ(cublasIsamax_64(handle, 2, x + 6, 1, index), success);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  EXPECT_EQ(download(index, 1)[0], -1);
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
  ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
  wait();
  EXPECT_EQ(download(x + 6, 2), std::vector<float>({4, 8}));
  EXPECT_EQ(download(index, 1)[0], 2);
}

/// Arrays of more than 2^31 floats, zero but for a few around each place where a piece ends.
class Past32Bits : public BesideNative {
 protected:
  static constexpr int64_t count = (int64_t{1} << 31) + 4096;

  void SetUp() override {
    BesideNative::SetUp();
    if (stream == nullptr) return;
    SKIP_IF_MACHINE(lacks_memory(18));
    ASSERT_EQ(cudaMalloc(reinterpret_cast<void**>(&x), 2 * count * sizeof(float)), cudaSuccess);
    y = x + count;
    ASSERT_EQ(cudaMemset(x, 0, 2 * count * sizeof(float)), cudaSuccess);
    for (size_t i = 0; i < places.size(); ++i) {
      const auto value = static_cast<float>(i + 1);
      ASSERT_EQ(cudaMemcpy(x + places[i], &value, sizeof value, cudaMemcpyHostToDevice),
                cudaSuccess);
    }
    wait();
  }

  void TearDown() override {
    if (x != nullptr) cudaFree(x);
    BesideNative::TearDown();
  }

  /// y at the marked places and their mirror images, and the sum of all of it. Clears y.
  std::vector<float> take_y() {
    std::vector<float> found(1);
    EXPECT_EQ(BOTH(cublasSasum_v2_64)[0](handle, count, y, 1, found.data()), success);
    for (const int64_t place : places) {
      for (const int64_t at : {place, count - 1 - place}) found.push_back(download(y + at, 1)[0]);
    }
    EXPECT_GT(found[0], 0);
    EXPECT_EQ(cudaMemset(y, 0, count * sizeof(float)), cudaSuccess);
    wait();
    return found;
  }

  template <class Both, class... Arguments>
  void compare(Both both, Arguments... arguments) {
    ASSERT_EQ(both[0](handle, arguments...), success);
    const std::vector<float> expected = take_y();
    ASSERT_EQ(both[1](handle, arguments...), success);
    EXPECT_EQ(take_y(), expected);
  }

  const std::vector<int64_t> places{
      0, 1, (1 << 30) - 1, 1 << 30, INT_MAX, int64_t{1} << 31, count - 2, count - 1};
  const float two = 2;
  float* x = nullptr;
  float* y = nullptr;
};

TEST_F(Past32Bits, Vectors) {
  compare(BOTH(cublasSaxpy_v2_64), count, &two, x, 1, y, 1);
  compare(BOTH(cublasScopy_v2_64), count, x, -1, y, 1);
  compare(BOTH(cublasScopy_v2_64), count / 2, x, 2, y, 1);
  compare(BOTH(cublasScopy_v2_64), 2, x, count - 1, y, 1 - count);
}

TEST_F(Past32Bits, ReductionsInBothPointerModes) {
  float* sums = nullptr;
  ASSERT_EQ(cudaMallocManaged(reinterpret_cast<void**>(&sums), 64), cudaSuccess);
  auto* index = reinterpret_cast<int64_t*>(sums + 4);
  for (const cublasPointerMode_t mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
    ASSERT_EQ(cublasSetPointerMode(handle, mode), success);
    for (const size_t side : {0U, 1U}) {
      std::fill_n(sums, 16, -1);
      ASSERT_EQ(BOTH(cublasSasum_v2_64)[side](handle, count, x, 1, sums), success);
      ASSERT_EQ(BOTH(cublasSdot_v2_64)[side](handle, count, x, 1, x, 1, sums + 1), success);
      ASSERT_EQ(BOTH(cublasSnrm2_v2_64)[side](handle, count, x, 1, sums + 2), success);
      ASSERT_EQ(BOTH(cublasIsamax_v2_64)[side](handle, count, x, 1, index), success);
      ASSERT_EQ(BOTH(cublasIsamin_v2_64)[side](handle, count, x, 1, index + 1), success);
      wait();
      EXPECT_EQ(std::tuple(sums[0], sums[1], sums[3], index[0], index[1]),
                std::tuple(36, 204, -1, count, 3))
          << side;
      EXPECT_FLOAT_EQ(sums[2], std::sqrt(204.0F));
    }
  }
}

TEST_F(Past32Bits, GemmRows) {
  compare(BOTH(cublasSgemm_v2_64), none, none, count, 1, 1, &two, x, count, x + 1, 1, &two, y,
          count);
}

TEST_F(Past32Bits, GemmColumns) {
  compare(BOTH(cublasSgemm_v2_64), none, none, 1, count, 1, &two, x + 1, 1, x, 1, &two, y, 1);
}

TEST_F(Past32Bits, GemmLeadingDimensions) {
  const int64_t ld = count - 2;
  compare(BOTH(cublasSgemm_v2_64), none, none, 2, 2, 2, &two, x, ld, x, ld, &two, y, ld);
}

// cuBLAS 13.1's own form takes minutes over this, so the sum of the squares stands in for it.
TEST_F(Past32Bits, GemmDepth) {
  ASSERT_EQ(
      cublasSgemm_64(handle, CUBLAS_OP_T, none, 1, 1, count, &two, x, count, x, count, &two, y, 1),
      success);
  EXPECT_EQ(take_y()[0], 2 * 204);
}

}  // namespace
}  // namespace cublas_lazy::test
