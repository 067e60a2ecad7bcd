// Handles, transfers, edge cases, and the status for each bad argument.
#include <gmock/gmock.h>

#include "tests/api/device.hpp"

namespace cublas_lazy::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class Arguments : public Device {
 protected:
  struct Sgemm {
    cublasHandle_t handle;
    const float* a;
    const float* b;
    float* c;
    cublasOperation_t op_a = CUBLAS_OP_N;
    cublasOperation_t op_b = CUBLAS_OP_N;
    int m = 4, n = 3, k = 2, lda = 4, ldb = 2, ldc = 4, batches = 1;
    float alpha = 1, beta = 2;

    cublasStatus_t call() const {
      if (batches == 1)
        return cublasSgemm(handle, op_a, op_b, m, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc);
      return cublasSgemmStridedBatched(handle, op_a, op_b, m, n, k, &alpha, a, lda, 0, b, ldb, 0,
                                       &beta, c, ldc, 12, batches);
    }
  };

  /// Runs a valid call after `change`, and expects a status and the value of every element of C.
  template <class Change>
  void expect(cublasStatus_t status, float element, const char* what, Change change) {
    float* c = upload(std::vector<float>(12, 5));
    Sgemm gemm{handle, upload(std::vector<float>(8, 1)), upload(std::vector<float>(6, 1)), c};
    change(gemm);
    EXPECT_EQ(gemm.call(), status) << what;
    EXPECT_THAT(download(c, 12), Each(element)) << what;
  }
};

#define EXPECT_GEMM(status, element, change) \
  expect(CUBLAS_STATUS_##status, element, #change, [&](Sgemm& g) { (change); })

TEST_F(Arguments, BadOnesLeaveCUntouched) {
  EXPECT_GEMM(SUCCESS, 12, g.m = 4);
  EXPECT_GEMM(NOT_INITIALIZED, 5, g.handle = nullptr);
  EXPECT_GEMM(INVALID_VALUE, 5, g.m = -1);
  EXPECT_GEMM(INVALID_VALUE, 5, g.n = -1);
  EXPECT_GEMM(INVALID_VALUE, 5, g.k = -1);
  EXPECT_GEMM(INVALID_VALUE, 5, g.batches = -1);
  EXPECT_GEMM(INVALID_VALUE, 5, g.lda = 3);
  EXPECT_GEMM(INVALID_VALUE, 5, g.ldb = 1);
  EXPECT_GEMM(INVALID_VALUE, 5, g.ldc = 3);
  EXPECT_GEMM(INVALID_VALUE, 5, g.op_b = CUBLAS_OP_T);
  EXPECT_GEMM(INVALID_VALUE, 5, g.op_a = CUBLAS_OP_CONJG);
  EXPECT_GEMM(INVALID_VALUE, 5, (g.m = 0, g.lda = 0));
}

TEST_F(Arguments, EmptyProductsOnlyScaleC) {
  EXPECT_GEMM(SUCCESS, 5, g.m = 0);
  EXPECT_GEMM(SUCCESS, 5, (g.n = 0, g.c = nullptr));
  EXPECT_GEMM(SUCCESS, 5, g.batches = 0);
  EXPECT_GEMM(SUCCESS, 10, g.k = 0);
  EXPECT_GEMM(SUCCESS, 10, (g.alpha = 0, g.a = nullptr, g.b = nullptr));
}

TEST_F(Arguments, UnsupportedTypesAreRefusedAndNotConverted) {
  const double one = 1;
  double* matrix = upload(std::vector<double>(16, 3));
  const auto gemm = [&](cudaDataType a, cudaDataType b, cudaDataType c,
                        cublasComputeType_t compute) {
    return cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &one, matrix, a, 4, matrix, b, 4,
                        &one, matrix, c, 4, compute, CUBLAS_GEMM_DEFAULT);
  };
  EXPECT_EQ(gemm(CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_32F),
            CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(gemm(CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F),
            CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(gemm(CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_16F),
            CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_THAT(download(matrix, 16), Each(3));
}

TEST_F(Arguments, AHandleKeepsItsModesAndStream) {
  cudaStream_t stream = nullptr;
  cudaStream_t kept = nullptr;
  cublasMath_t math = CUBLAS_PEDANTIC_MATH;
  cublasPointerMode_t pointers = CUBLAS_POINTER_MODE_DEVICE;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  EXPECT_EQ(cublasSetStream(handle, stream), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH), CUBLAS_STATUS_SUCCESS);
  cublasGetStream(handle, &kept);
  cublasGetMathMode(handle, &math);
  cublasGetPointerMode(handle, &pointers);
  EXPECT_EQ(kept, stream);
  EXPECT_EQ(math, CUBLAS_TF32_TENSOR_OP_MATH);
  EXPECT_EQ(pointers, CUBLAS_POINTER_MODE_HOST);
  cublasSetStream(handle, nullptr);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(Arguments, VectorsAndMatricesTravelWithTheirSteps) {
  const std::vector<int> host{1, 2, 3, 4, 5, 6};
  int* device = upload(std::vector<int>(8, 0));
  EXPECT_EQ(cublasSetVector(3, sizeof(int), host.data(), 2, device, 3), CUBLAS_STATUS_SUCCESS);
  EXPECT_THAT(download(device, 8), ElementsAre(1, 0, 0, 3, 0, 0, 5, 0));
  EXPECT_EQ(cublasSetMatrixAsync(2, 2, sizeof(int), host.data(), 3, device, 4, nullptr),
            CUBLAS_STATUS_SUCCESS);
  EXPECT_THAT(download(device, 8), ElementsAre(1, 2, 0, 3, 4, 5, 5, 0));

  std::vector<int> back(5, -1);
  EXPECT_EQ(cublasGetMatrix(2, 2, sizeof(int), device, 4, back.data(), 3), CUBLAS_STATUS_SUCCESS);
  EXPECT_THAT(back, ElementsAre(1, 2, -1, 4, 5));
  EXPECT_EQ(cublasGetVector(2, sizeof(int), device + 3, 3, back.data(), 1), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cublasGetVector(2, sizeof(int), device, 0, back.data(), 1),
            CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(cublasGetMatrix(-1, 2, sizeof(int), device, 4, back.data(), 3),
            CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(cublasGetMatrix(0, 2, sizeof(int), device, 4, back.data(), 3), CUBLAS_STATUS_SUCCESS);
  EXPECT_THAT(back, ElementsAre(3, 5, -1, 4, 5));
}

/// Mistakes that crash real cuBLAS or the GPU, and that the cpu backend must catch.
class CpuGuards : public Arguments {
 protected:
  void SetUp() override {
    if (!is_cpu()) GTEST_SKIP() << "only the cpu backend survives these";
    Arguments::SetUp();
  }
};

TEST_F(CpuGuards, HandlesThatWeDidNotMake) {
  cublasHandle_t destroyed = nullptr;
  cublasCreate(&destroyed);
  cublasDestroy(destroyed);
  EXPECT_GEMM(NOT_INITIALIZED, 5, g.handle = destroyed);
  EXPECT_GEMM(NOT_INITIALIZED, 5, g.handle = reinterpret_cast<cublasHandle_t>(&destroyed));
  EXPECT_EQ(cublasDestroy(destroyed), CUBLAS_STATUS_NOT_INITIALIZED);
}

TEST_F(CpuGuards, MatricesThatOverrunTheirAllocation) {
  EXPECT_GEMM(INVALID_VALUE, 5, g.ldc = 5);
  EXPECT_GEMM(INVALID_VALUE, 5, g.lda = 5);
  EXPECT_GEMM(INVALID_VALUE, 5, g.b += 1);
  EXPECT_GEMM(INVALID_VALUE, 5, g.batches = 2);
  EXPECT_GEMM(INVALID_VALUE, 5, g.a = nullptr);
  EXPECT_GEMM(INVALID_VALUE, 5, g.c = nullptr);
}

TEST_F(CpuGuards, ABadPointerLateInABatchStopsItBeforeAnyWrite) {
  const float one = 1;
  float* matrix = upload(std::vector<float>{2});
  float* const* good = upload(std::vector<float*>{matrix, matrix});
  float* const* bad = upload(std::vector<float*>{matrix, nullptr});
  EXPECT_EQ(cublasSgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, good, 1, bad, 1,
                               &one, good, 1, 2),
            CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_THAT(download(matrix, 1), ElementsAre(2));
}

TEST_F(CpuGuards, ALeadingDimensionPast32BitsIsNotTruncated) {
  const float a = 3, b = 4, one = 1;
  float c = 5;
  constexpr int64_t huge = int64_t{1} << 32;
  EXPECT_EQ(cublasSgemm_64(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, &a, huge, &b, huge,
                           &one, &c, huge),
            CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cublasSgemm_64(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 3, 1, &one, &a, 1, &b, INT64_MAX,
                           &one, &c, 1),
            CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(c, 17);
}

TEST_F(CpuGuards, OtherFunctionsSayNotSupported) {
  EXPECT_EQ(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal), cudaErrorNotSupported);
  EXPECT_EQ(cudaGetLastError(), cudaErrorNotSupported);
}

}  // namespace
}  // namespace cublas_lazy::test
