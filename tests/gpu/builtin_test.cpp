// What the builtin backend promises beside right numbers. CTest runs this once for each tier.
#include <cublas_lazy/compat.h>
#include <cublas_lazy/cublas_lazy.h>
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <thread>

#include "loader/base/text.hpp"
#include "tests/api/device.hpp"
#include "tests/gpu/shorthands.hpp"

namespace cublas_lazy::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class Builtin : public Device {
 protected:
  cublasStatus_t square(const float* value, float* result) {
    return cublasSgemm(handle, none, none, 1, 1, 1, &one, value, 1, value, 1, &zero, result, 1);
  }

  template <class... Arguments>
  static int driver(const char* name, Arguments... arguments) {
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name))(
        arguments...);
  }
};

TEST_F(Builtin, LoadsNoLibraryOfTheToolkit) {
  EXPECT_EQ(cublas_lazy_get_backend(), CUBLAS_LAZY_BACKEND_BUILTIN);
  EXPECT_EQ(cublas_lazy_library_path(CUBLAS_LAZY_LIBRARY_RUNTIME), nullptr);
  EXPECT_EQ(cublas_lazy_function_service("cudaMalloc"), CUBLAS_LAZY_SERVICE_BUILTIN);
}

TEST_F(Builtin, FirstCallsCanBeCapturedAndRunNothingUntilTheLaunch) {
  constexpr int count = 100'000;
  const double* ones = upload(std::vector<double>(count, 1));
  double* results = upload(std::vector<double>(2, -1));
  cudaStream_t stream = new_stream();
  cublasSetStream(handle, stream);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cudaGraph_t graph = captured(stream, [&] {
    EXPECT_EQ(cublasDdot(handle, count, ones, 1, ones, 1, results), success);
    EXPECT_EQ(cublasDgemm(handle, none, CUBLAS_OP_T, 1, 1, 1, ones, results, 1, ones, 1, ones,
                          results + 1, 1),
              success);
  });
  cudaGraphExec_t runnable = nullptr;
  EXPECT_THAT(download(results, 2), Each(-1));
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
  for (int run = 0; run < 2; ++run) ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
  EXPECT_THAT(download(results, 2), ElementsAre(count, 2 * count - 1));

  // As with cuBLAS, a result for the host spoils the capture.
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  double on_host = 0;
  EXPECT_EQ(cublasDasum(handle, 1, ones, 1, &on_host), CUBLAS_STATUS_INTERNAL_ERROR);
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  EXPECT_EQ(cudaGetLastError(), cudaErrorStreamCaptureInvalidated);
}

TEST_F(Builtin, Tf32IsUsedOnlyOnRequest) {
  constexpr float finer_than_tf32 = 1 + 0x1p-20F;
  // Large enough for the tensor cores to be the faster way.
  constexpr int side = 512;
  constexpr size_t elements = size_t{side} * side;
  std::vector<float> corner(2 * elements);
  corner[0] = 1;
  const float* a = upload(std::vector<float>(2 * elements, finer_than_tf32));
  const float* b = upload(corner);
  float* c = upload(corner);
  const auto product = [&](cudaDataType type, cublasComputeType_t compute) {
    const cuComplex alpha{1, 0}, beta{};
    EXPECT_EQ(cublasGemmEx(handle, none, none, side, side, side, &alpha, a, type, side, b, type,
                           side, &beta, c, type, side, compute, CUBLAS_GEMM_DEFAULT),
              success);
    return download(c, 1)[0];
  };
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  const char* tier = std::getenv("CUBLAS_LAZY_TIER");
  constexpr std::string_view without_tf32[] = {"portable", "volta", "turing"};
  const bool has_tf32 =
      major >= 8 && (tier == nullptr || !contains(without_tf32, std::string_view(tier)));
  const float on_request = has_tf32 ? 1 : finer_than_tf32;
  for (const cudaDataType type : {CUDA_R_32F, CUDA_C_32F}) {
    cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH);
    EXPECT_EQ(product(type, CUBLAS_COMPUTE_32F), finer_than_tf32);
    EXPECT_EQ(product(type, CUBLAS_COMPUTE_32F_FAST_TF32), on_request);
    cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH);
    EXPECT_EQ(product(type, CUBLAS_COMPUTE_32F), on_request);
    EXPECT_EQ(product(type, CUBLAS_COMPUTE_32F_PEDANTIC), finer_than_tf32);
  }
}

TEST_F(Builtin, GeamAndGerTakeComplexNumbersThatAreAlignedOnlyAsTheirParts) {
  constexpr int side = 37;
  constexpr size_t parts = size_t{2} * side * side;
  std::vector<float> numbers(parts);
  for (size_t i = 0; i < parts; ++i) numbers[i] = static_cast<float>(i % 7) - 3;
  const cuComplex alpha{2, -1};
  // Each bit shifts one operand by a float.
  const auto result_with = [&](unsigned shifted) {
    const auto operand = [&](unsigned bit) {
      std::vector<float> copy = numbers;
      const size_t shift = shifted >> bit & 1;
      copy.insert(copy.begin(), shift, 0);
      return upload(copy) + shift;
    };
    float* c = operand(0);
    auto* out = reinterpret_cast<cuComplex*>(c);
    const auto* a = reinterpret_cast<cuComplex*>(operand(1));
    const auto* b = reinterpret_cast<cuComplex*>(operand(2));
    EXPECT_EQ(cublasCgeam(handle, CUBLAS_OP_N, CUBLAS_OP_C, side, side, &alpha, a, side, &alpha, b,
                          side, out, side),
              CUBLAS_STATUS_SUCCESS);
    EXPECT_EQ(cublasCgerc(handle, side, side, &alpha, a, 1, b, 3, out, side),
              CUBLAS_STATUS_SUCCESS);
    return download(c, parts);
  };
  const std::vector<float> when_aligned = result_with(0);
  EXPECT_NE(when_aligned, numbers);
  for (const unsigned shifted : {1U, 2U, 4U}) EXPECT_EQ(result_with(shifted), when_aligned);
}

TEST_F(Builtin, ABatchLargerThanAGrid) {
  constexpr int count = 70'000;
  // Too large for the kernels without tiles, whose grid has one dimension.
  constexpr int side = 33;
  constexpr size_t elements = size_t{side} * side;
  const float* threes = upload(std::vector<float>(count + side, 3));
  float* products = upload(std::vector<float>(count * elements));
  ASSERT_EQ(cublasSgemmStridedBatched(handle, none, none, side, side, 1, &one, threes, side, 1,
                                      threes, 1, 0, &zero, products, side, elements, count),
            success);
  const std::vector<float> results = download(products, count * elements);
  EXPECT_EQ(std::count(results.begin(), results.end(), 9), count * elements);
}

using BuiltinPast32Bits = Builtin;

TEST_F(BuiltinPast32Bits, MatricesAndVectors) {
  constexpr int side = 46'400;
  constexpr int64_t count = int64_t{side} * side;
  float* huge = nullptr;
  SKIP_IF_MACHINE(lacks_memory(10));
  ASSERT_EQ(cudaMalloc(reinterpret_cast<void**>(&huge), count * sizeof(float)), cudaSuccess);
  std::vector<float> marked(side, 1);
  marked.back() = 2;
  const float* x = upload(marked);
  float* y = upload(marked);
  const float row_sum = side + 1;
  for (const cublasMath_t mode : {CUBLAS_DEFAULT_MATH, CUBLAS_TF32_TENSOR_OP_MATH}) {
    cublasSetMathMode(handle, mode);
    ASSERT_EQ(cudaMemset(huge, 0xff, count * sizeof(float)), cudaSuccess);
    ASSERT_EQ(cublasSgemm(handle, none, CUBLAS_OP_T, side, side, 1, &one, x, side, x, side, &zero,
                          huge, side),
              success);
    EXPECT_THAT(download(huge + count - 2, 2), ElementsAre(2, 4));
    for (const cublasOperation_t op : {none, CUBLAS_OP_T}) {
      ASSERT_EQ(
          cublasSgemm(handle, op, none, side, 1, side, &one, huge, side, x, side, &zero, y, side),
          success);
      EXPECT_THAT(download(y + side - 2, 2), ElementsAre(row_sum + 2, 2 * (row_sum + 2)));
    }
  }
  ASSERT_EQ(cublasSgemv(handle, none, side, side, &one, huge, side, x, 1, &one, y, 1), success);
  EXPECT_EQ(download(y + side - 1, 1)[0], 4 * (row_sum + 2));
  const float three = 3;
  int64_t index = 0;
  float sum = 0;
  ASSERT_EQ(cublasSscal_64(handle, count, &three, huge, 1), success);
  ASSERT_EQ(cublasIsamax_64(handle, count, huge, 1, &index), success);
  ASSERT_EQ(cublasSasum_64(handle, count, huge, 1, &sum), success);
  EXPECT_EQ(index, count);
  EXPECT_FLOAT_EQ(sum, 3 * row_sum * row_sum);
  EXPECT_EQ(cudaFree(huge), cudaSuccess);
}

TEST_F(Builtin, ANewThreadUsesThePrimaryContext) {
  float* numbers = upload(std::vector<float>{3, 0});
  void* primary = nullptr;
  ASSERT_EQ(driver("cuDevicePrimaryCtxRetain", &primary, 0), 0);
  std::thread([&] {
    void* current = nullptr;
    EXPECT_EQ(square(numbers, numbers + 1), success);
    EXPECT_EQ(driver("cuCtxGetCurrent", &current), 0);
    EXPECT_EQ(current, primary);
  }).join();
  EXPECT_EQ(download(numbers + 1, 1)[0], 9);
}

TEST_F(Builtin, ItWorksInAContextOfTheProgramsOwnAndAfterAReset) {
  const auto compute = [&] {
    float* numbers = nullptr;
    float sum = 0;
    ASSERT_EQ(cudaMallocManaged(reinterpret_cast<void**>(&numbers), 2 * sizeof(float)),
              cudaSuccess);
    numbers[0] = 3;
    ASSERT_EQ(square(numbers, numbers + 1), success);
    ASSERT_EQ(cublasSasum(handle, 2, numbers, 1, &sum), success);
    EXPECT_EQ(sum, 12);
  };
  compute();
  void* own = nullptr;
  ASSERT_EQ(driver("cuCtxCreate_v2", &own, 0U, 0), 0);
  compute();
  ASSERT_EQ(driver("cuCtxDestroy_v2", own), 0);
  compute();
  ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
  compute();
  // As another runtime in the process would.
  ASSERT_EQ(driver("cuDevicePrimaryCtxReset", 0), 0);
  compute();
}

}  // namespace
}  // namespace cublas_lazy::test
