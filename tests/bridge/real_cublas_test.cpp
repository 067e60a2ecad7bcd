// What NVIDIA's real cuBLAS and Lt do without a GPU. CTest runs this once on each release.
#include <cublasLt.h>
#include <cublas_lazy/compat.h>
#include <cublas_lazy/cublas_lazy.h>
#include <cublas_v2.h>
#include <dlfcn.h>
#include <gmock/gmock.h>

namespace cublas_lazy::test {
namespace {

using testing::HasSubstr;

constexpr cublasStatus_t success = CUBLAS_STATUS_SUCCESS;
constexpr cublasStatus_t not_supported = CUBLAS_STATUS_NOT_SUPPORTED;

class RealCublas : public testing::Test {
 protected:
  void SetUp() override {
    release = cublas_lazy_library_version(CUBLAS_LAZY_LIBRARY_CUBLAS) / 100;
    ASSERT_NE(release, 0) << cublas_lazy_unavailable_reason();
    ASSERT_EQ(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F), success);
    ASSERT_EQ(cublasLtMatmulPreferenceCreate(&preference), success);
  }

  void TearDown() override {
    cublasLtMatmulDescDestroy(product);
    cublasLtMatmulPreferenceDestroy(preference);
    for (cublasLtMatrixLayout_t made : layouts_) cublasLtMatrixLayoutDestroy(made);
  }

  cublasLtMatrixLayout_t layout(cudaDataType type) {
    EXPECT_EQ(cublasLtMatrixLayoutCreate(&layouts_.emplace_back(), type, 8, 8, 8), success);
    return layouts_.back();
  }

  template <class Value>
  cublasStatus_t set(cublasLtMatmulDescAttributes_t attribute, Value value) {
    return cublasLtMatmulDescSetAttribute(product, attribute, &value, sizeof(Value));
  }

  template <class Value>
  cublasStatus_t set(cublasLtMatmulPreferenceAttributes_t attribute, Value value) {
    return cublasLtMatmulPreferenceSetAttribute(preference, attribute, &value, sizeof value);
  }

  int64_t get(cublasLtMatmulDescAttributes_t attribute) {
    return read(cublasLtMatmulDescGetAttribute, product, attribute);
  }

  int64_t get(cublasLtMatmulPreferenceAttributes_t attribute) {
    return read(cublasLtMatmulPreferenceGetAttribute, preference, attribute);
  }

  /// What the library itself holds under a number, or -1.
  static int64_t held(const char* getter, const void* descriptor, int number) {
    void* lt = dlopen(cublas_lazy_library_path(CUBLAS_LAZY_LIBRARY_CUBLAS_LT), RTLD_NOW);
    return read(
        reinterpret_cast<int (*)(const void*, int, void*, size_t, size_t*)>(dlsym(lt, getter)),
        descriptor, number);
  }

  int release = 0;  ///< 1111 for cuBLAS 11.11.
  cublasLtMatmulDesc_t product = nullptr;
  cublasLtMatmulPreference_t preference = nullptr;

 private:
  template <class Get, class Descriptor, class Attribute>
  static int64_t read(Get get, Descriptor descriptor, Attribute attribute) {
    size_t size = 0;
    int64_t value = 0;
    const bool works = get(descriptor, attribute, nullptr, 0, &size) == 0 && size <= sizeof value &&
                       get(descriptor, attribute, &value, size, &size) == 0;
    return works ? value : -1;
  }

  std::vector<cublasLtMatrixLayout_t> layouts_;
};

TEST_F(RealCublas, StatusTexts) {
  EXPECT_STREQ(cublasGetStatusString(not_supported),
               "the requested functionality is not supported");
  EXPECT_STREQ(cublasLtGetStatusName(not_supported), "CUBLAS_STATUS_NOT_SUPPORTED");
}

TEST_F(RealCublas, AProductKeepsItsComputeAndScaleTypes) {
  const std::tuple<cublasComputeType_t, cudaDataType, cudaDataType> cases[] = {
      {CUBLAS_COMPUTE_32I, CUDA_R_32F, CUDA_R_32I},
      {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F},
      {CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F, CUDA_R_32F},
      {CUBLAS_COMPUTE_64F_PEDANTIC, CUDA_C_64F, CUDA_C_64F}};
  for (const auto& [compute, scale, type_in_10] : cases) {
    cublasLtMatmulDescDestroy(product);
    ASSERT_EQ(cublasLtMatmulDescCreate(&product, compute, scale), success);
    EXPECT_EQ(get(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE), compute);
    EXPECT_EQ(get(CUBLASLT_MATMUL_DESC_SCALE_TYPE), scale);
    EXPECT_EQ(held("cublasLtMatmulDescGetAttribute", product, 0),
              release < 1100 ? int{type_in_10} : int{compute});
  }
}

TEST_F(RealCublas, AttributesThatEveryReleaseHasPassThrough) {
  ASSERT_EQ(set(CUBLASLT_MATMUL_DESC_TRANSB, CUBLAS_OP_T), success);
  EXPECT_EQ(held("cublasLtMatmulDescGetAttribute", product, 4), CUBLAS_OP_T);
  ASSERT_EQ(set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t{1} << 40), success);
  EXPECT_EQ(get(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES), int64_t{1} << 40);
  EXPECT_EQ(set(CUBLASLT_MATMUL_DESC_TRANSB, char{1}), CUBLAS_STATUS_INVALID_VALUE);
}

TEST_F(RealCublas, AHintIsRememberedUntilItsDescriptorGoes) {
  ASSERT_EQ(set(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, 12), success);
  EXPECT_EQ(get(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET), 12);
  EXPECT_EQ(set(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, int64_t{12}), CUBLAS_STATUS_INVALID_VALUE);
  cublasLtMatmulDescDestroy(product);
  ASSERT_EQ(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F), success);
  EXPECT_EQ(get(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET), 0);

  cublasLtMatmulDescOpaque_t on_stack;
  if (cublasLtMatmulDescInit(&on_stack, CUBLAS_COMPUTE_32F, CUDA_R_32F) != success) return;
  cublasLtMatmulDesc_t on_heap = std::exchange(product, &on_stack);
  EXPECT_EQ(set(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, 12), success);
  EXPECT_EQ(cublasLtMatmulDescInit(&on_stack, CUBLAS_COMPUTE_32F, CUDA_R_32F), success);
  EXPECT_EQ(get(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET), 0);
  product = on_heap;
}

TEST_F(RealCublas, WhatWouldChangeTheResultIsRefusedUnlessItIsTheDefault) {
  const float scale = 2;
  EXPECT_EQ(set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, nullptr), success);
  EXPECT_EQ(set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, -1), success);
  EXPECT_EQ(set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, &scale),
            release >= 1111 ? success : not_supported);
  EXPECT_EQ(set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, CUDA_R_32F),
            release >= 1111 ? success : not_supported);
}

TEST_F(RealCublas, TheHeuristicsCacheHasACapacity) {
  size_t capacity = 0;
  ASSERT_EQ(cublasLtHeuristicsCacheGetCapacity(&capacity), success);
  EXPECT_GE(capacity, 1024U);
  ASSERT_EQ(cublasLtHeuristicsCacheSetCapacity(64), success);
  ASSERT_EQ(cublasLtHeuristicsCacheGetCapacity(&capacity), success);
  EXPECT_EQ(capacity, 64U);
}

#if CUBLAS_LAZY_BLAS_HEADERS >= 120900
TEST_F(RealCublas, ANumberThatAnOlderLtKeepsForItselfIsNotPassed) {
  const uint32_t mode = CUBLASLT_BATCH_MODE_POINTER_ARRAY;
  cublasLtMatrixLayout_t matrix = layout(CUDA_R_32F);
  EXPECT_EQ(cublasLtMatrixLayoutSetAttribute(matrix, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, &mode,
                                             sizeof mode),
            release >= 1209 ? success : not_supported);
  EXPECT_EQ(held("cublasLtMatrixLayoutGetAttribute", matrix, 8) == mode, release >= 1209);
}
#endif

#if CUBLAS_VER_MAJOR == 11
TEST_F(RealCublas, PreferenceThirteenIsNotTakenForADimension) {
  ASSERT_EQ(set(CUBLASLT_MATMUL_PREF_SM_COUNT_TARGET, 12), success);
  EXPECT_EQ(get(CUBLASLT_MATMUL_PREF_SM_COUNT_TARGET), 12);
  EXPECT_EQ(held("cublasLtMatmulPreferenceGetAttribute", preference, 13) == 12, release == 1111);
}

TEST_F(RealCublas, ForbiddingTensorCoresSurvivesItsRemoval) {
  if (release < 1200) GTEST_SKIP() << "this release still has the attribute";
  ASSERT_EQ(set(CUBLASLT_MATMUL_PREF_MATH_MODE_MASK, 0), success);
  ASSERT_EQ(set(CUBLASLT_MATMUL_PREF_IMPL_MASK, uint64_t{0xffff}), success);
  EXPECT_EQ(held("cublasLtMatmulPreferenceGetAttribute", preference, 12), 0xff01);
  EXPECT_EQ(get(CUBLASLT_MATMUL_PREF_IMPL_MASK), 0xffff);
  EXPECT_EQ(get(CUBLASLT_MATMUL_PREF_MATH_MODE_MASK), 0);
}
#elif CUBLAS_LAZY_BLAS_HEADERS >= 130200
TEST_F(RealCublas, PreferenceThirteenIsNotTakenForAnSmCount) {
  ASSERT_EQ(set(CUBLASLT_MATMUL_PREF_GROUPED_AVERAGE_REDUCTION_DIM, int64_t{12}), success);
  EXPECT_EQ(get(CUBLASLT_MATMUL_PREF_GROUPED_AVERAGE_REDUCTION_DIM), 12);
  EXPECT_EQ(held("cublasLtMatmulPreferenceGetAttribute", preference, 13) == 12, release >= 1302);
}
#endif

class RealCublas10 : public RealCublas {
 protected:
  void SetUp() override {
    RealCublas::SetUp();
    if (release >= 1100) GTEST_SKIP() << "this is about cuBLAS 10";
    cublasSetLoggerCallback([](const char* message) { log += message; });
    cublasLoggerConfigure(1, 0, 0, nullptr);
  }

  /// The library logs its arguments before it finds that there is no handle.
  static cublasStatus_t gemm(cudaDataType inputs, cudaDataType result, cublasComputeType_t compute,
                             cublasGemmAlgo_t algorithm = CUBLAS_GEMM_DEFAULT_TENSOR_OP) {
    log.clear();
    return cublasGemmEx(nullptr, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, nullptr, nullptr, inputs, 1,
                        nullptr, inputs, 1, nullptr, nullptr, result, 1, compute, algorithm);
  }

  static void expect_logged(const std::string& compute, const std::string& algorithm) {
    EXPECT_THAT(log, HasSubstr("computeType: type=cudaDataType_t; val=" + compute));
    EXPECT_THAT(log, HasSubstr("val=" + algorithm + "("));
  }

  cublasStatus_t multiply(cudaDataType type) {
    cublasLtMatrixLayout_t matrix = layout(type);
    return cublasLtMatmul(nullptr, product, nullptr, nullptr, matrix, nullptr, matrix, nullptr,
                          nullptr, matrix, nullptr, matrix, nullptr, nullptr, 0, nullptr);
  }

  static inline std::string log;
};

TEST_F(RealCublas10, GemmExGetsADataTypeAndTensorCoresOnlyWhereTheyLoseNothing) {
  gemm(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  expect_logged("CUDA_R_32F", "CUBLAS_GEMM_DEFAULT");
  gemm(CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  expect_logged("CUDA_C_32F", "CUBLAS_GEMM_DEFAULT");
  gemm(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16F);
  expect_logged("CUDA_R_32F", "CUBLAS_GEMM_DEFAULT_TENSOR_OP");
  gemm(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  expect_logged("CUDA_R_32F", "CUBLAS_GEMM_DEFAULT_TENSOR_OP");
  gemm(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F_PEDANTIC);
  expect_logged("CUDA_R_16F", "CUBLAS_GEMM_DEFAULT");
  gemm(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  expect_logged("CUDA_R_32I", "CUBLAS_GEMM_DEFAULT");
  gemm(CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F);
  expect_logged("CUDA_C_64F", "CUBLAS_GEMM_DEFAULT");
}

TEST_F(RealCublas10, TheBatchedFormsGetItToo) {
  const auto none = CUBLAS_OP_N;
  const cudaDataType type = CUDA_R_64F;
  log.clear();
  cublasGemmBatchedEx(nullptr, none, none, 1, 1, 1, nullptr, nullptr, type, 1, nullptr, type, 1,
                      nullptr, nullptr, type, 1, 3, CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT);
  expect_logged("CUDA_R_64F", "CUBLAS_GEMM_DEFAULT");
  log.clear();
  cublasGemmStridedBatchedEx_64(nullptr, none, none, 1, 1, 1, nullptr, nullptr, type, 1, 5, nullptr,
                                type, 1, 6, nullptr, nullptr, type, 1, 7, 3, CUBLAS_COMPUTE_64F,
                                CUBLAS_GEMM_DEFAULT);
  expect_logged("CUDA_R_64F", "CUBLAS_GEMM_DEFAULT");
}

TEST_F(RealCublas10, Bf16IsRefusedAndNeverReachesTheLibrary) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(gemm(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F), not_supported);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("cublasGemmEx: bf16 needs cuBLAS 11 or newer (cuBLAS 10.2."));
  EXPECT_EQ(log, "");
  EXPECT_EQ(multiply(CUDA_R_16BF), not_supported);
}

TEST_F(RealCublas10, ABiasOfAnotherTypeThanAlphaIsRefused) {
  EXPECT_EQ(multiply(CUDA_R_16F), CUBLAS_STATUS_NOT_INITIALIZED) << "only the handle is wrong";
  ASSERT_EQ(set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS), success);
  EXPECT_EQ(multiply(CUDA_R_16F), not_supported);
}

}  // namespace
}  // namespace cublas_lazy::test
