// What is not valid or not computed gets Lt's status, from the heuristic and from Matmul, and
// leaves every output alone.
#include <gmock/gmock.h>

#include <functional>

#include "tests/lt/uploaded.hpp"

namespace cublas_lazy::test {
namespace {

namespace of = of_operation;
namespace bit = epilogue_bit;

std::string last_logged;

class Refusals : public OnEitherLt {
 protected:
  /// Our message must hold `named`.
  void expect_refused(const Problem& problem, cublasStatus_t status, const char* named,
                      const std::function<void(Uploaded&)>& spoil,
                      bool is_seen_in_descriptors = true) {
    SCOPED_TRACE(named);
    Uploaded run(whose, lt_handle, problem);
    const Contents before = run.download();
    spoil(run);
    if (is_seen_in_descriptors) {
      EXPECT_EQ(run.search(), status);
    }
    cublasLtLoggerSetCallback([](int, const char*, const char* message) { last_logged = message; });
    cublasLtLoggerSetLevel(1);
    EXPECT_EQ(run.multiply(), status);
    cublasLtLoggerSetLevel(0);
    EXPECT_TRUE(run.download() == before);
    if (whose == Whose::ours) {
      EXPECT_THAT(std::exchange(last_logged, ""), testing::HasSubstr(named));
    }
  }

  template <class Value>
  void expect_attribute_refused(const Problem& problem, cublasStatus_t status, const char* named,
                                int attribute, Value value) {
    expect_refused(problem, status, named, [&](Uploaded& run) { run.set(attribute, value); });
  }

  template <class Value>
  void expect_layout_refused(cublasStatus_t status, const char* named,
                             const std::vector<Role>& matrices, int attribute, Value value) {
    expect_refused(plain, status, named, [&](Uploaded& run) {
      for (const Role matrix : matrices) run.set(matrix, attribute, value);
    });
  }

  static Problem of_types(const char* name, uint32_t epilogue = 1) {
    return {lt_types(name), 32, 48, 64, epilogue};
  }

  const Problem plain = of_types("f32");
  const Problem fp8 = of_types("e4m3_bf16");
  const uintptr_t some_pointer = 4096;
};

TEST_P(Refusals, Layouts) {
  expect_layout_refused(invalid, "LAYOUT_LD", {a}, of_layout::leading_dimension, int64_t{63});
  expect_layout_refused(invalid, "LAYOUT_LD", {d}, of_layout::leading_dimension, int64_t{-32});
  expect_layout_refused(invalid, "op(B) is 63 by 48", {b}, of_layout::rows, uint64_t{63});
  expect_layout_refused(invalid, "C is 32 by 47", {c}, of_layout::columns, uint64_t{47});
  expect_layout_refused(invalid, "batch count", {d}, of_layout::batch_count, 2);
  expect_layout_refused(invalid, "one type", {c}, of_layout::type, CUDA_R_16F);
  expect_layout_refused(invalid, "one type", {a}, of_layout::type, CUDA_R_16F);
  expect_layout_refused(unsupported, "types", {a, b}, of_layout::type, CUDA_R_64F);
  expect_layout_refused(unsupported, "PLANE_OFFSET", {a, b, c, d},
                        CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET, int64_t{8192});
}

TEST_P(Refusals, Operations) {
  expect_attribute_refused(plain, invalid, "TRANSA", of::transa, 7);
  expect_attribute_refused(plain, invalid, "POINTER_MODE", of::pointer_mode, 5);
  expect_attribute_refused(plain, invalid, "scale type", of::scale_type, CUDA_R_64F);
  expect_attribute_refused({plain.types, 32, 32, 32}, unsupported, "FILL_MODE",
                           CUBLASLT_MATMUL_DESC_FILL_MODE, CUBLAS_FILL_MODE_LOWER);
  expect_attribute_refused(plain, unsupported, "TRANSC", CUBLASLT_MATMUL_DESC_TRANSC, CUBLAS_OP_T);
}

TEST_P(Refusals, Epilogues) {
  expect_attribute_refused(of_types("c32"), unsupported, "DESC_EPILOGUE", of::epilogue, bit::relu);
  expect_attribute_refused(of_types("i8_i32"), unsupported, "DESC_EPILOGUE", of::epilogue,
                           bit::relu);
  expect_attribute_refused(of_types("f16", bit::bias), invalid, "BIAS_DATA_TYPE", of::bias_type,
                           CUDA_R_32F);
  const Problem gelu = of_types("f32", bit::gelu | bit::aux);
  expect_attribute_refused(gelu, invalid, "AUX_DATA_TYPE", of::aux_type, CUDA_R_16F);
  expect_attribute_refused(gelu, invalid, "AUX_LD", of::aux_leading_dimension, int64_t{24});
  expect_attribute_refused(of_types("f32", bit::relu | bit::aux), invalid, "AUX_LD",
                           of::aux_leading_dimension, int64_t{64});
}

TEST_P(Refusals, ScalesWhereTheyWouldBeIgnored) {
  expect_attribute_refused(plain, invalid, "A_SCALE_POINTER", of::a_scale, some_pointer);
  expect_attribute_refused(plain, invalid, "FAST_ACCUM", of::fast_accumulation, int8_t{1});
  expect_attribute_refused(fp8, invalid, "D_SCALE_POINTER", of::d_scale, some_pointer);
  expect_attribute_refused(fp8, invalid, "AMAX_D_POINTER", of::d_amax, some_pointer);
}

TEST_P(Refusals, VectorsThatABatchOfPointersWouldShare) {
  if (CUBLAS_VER_MAJOR < 12) GTEST_SKIP() << "Lt has arrays of pointers from 12.9";
  Problem batch = of_types("i8");
  batch.uses_pointer_arrays = true;
  for (const PointerMode mode : {PointerMode::vectors, PointerMode::alpha_vector_and_beta_0})
    expect_attribute_refused(batch, unsupported, "POINTER_MODE", of::pointer_mode, mode);
}

TEST_P(Refusals, Pointers) {
  const auto expect_invalid = [&](const Problem& problem, const char* named,
                                  const std::function<void(Uploaded&)>& spoil) {
    expect_refused(problem, invalid, named, spoil, false);
  };
  expect_invalid(plain, "null (A)", [](Uploaded& run) { run.pointers[a] = nullptr; });
  expect_invalid(plain, "null (C)", [](Uploaded& run) { run.pointers[c] = nullptr; });
  expect_invalid(plain, "null (D)", [](Uploaded& run) { run.pointers[d] = nullptr; });
  expect_invalid(plain, "the bias", [](Uploaded& run) { run.set(of::epilogue, bit::bias); });
  expect_invalid(plain, "workspace", [](Uploaded& run) { run.workspace = nullptr; });
  expect_invalid(plain, "workspace",
                 [](Uploaded& run) { run.workspace = static_cast<char*>(run.workspace) + 16; });
  expect_invalid(plain, "layouts differ", [](Uploaded& run) {
    run.pointers[c] = run.pointers[d];
    run.set(c, of_layout::leading_dimension, int64_t{48});
  });
}

class OurRefusals : public Refusals {};

/// Whatever this build's major has beyond those that we heed.
TEST_P(OurRefusals, NoOtherAttributeIsIgnored) {
  for (const int attribute : {5, 6, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 39, 40, 41}) {
    const auto number = static_cast<cublasLtMatmulDescAttributes_t>(attribute);
    size_t size = 0;
    if (cublasLtMatmulDescGetAttribute(Uploaded(whose, lt_handle, fp8).operation, number, nullptr,
                                       0, &size) != success)
      continue;
    expect_refused(fp8, unsupported, "CUBLASLT_MATMUL_DESC_", [&](Uploaded& run) {
      const uint64_t one = 1;
      EXPECT_EQ(cublasLtMatmulDescSetAttribute(run.operation, number, &one, size), success);
    });
  }
  expect_attribute_refused(plain, invalid, "DESC_EPILOGUE", of::epilogue, 1 << 12);
  expect_layout_refused(unsupported, "LAYOUT_ORDER", {a}, of_layout::order, CUBLASLT_ORDER_COL32);
  expect_layout_refused(unsupported, "LAYOUT_TYPE", {a}, of_layout::type, CUDA_R_4I);
}

TEST_P(OurRefusals, OuterVectorsInABatchOfPointers) {
  if (CUBLAS_VER_MAJOR < 12) GTEST_SKIP() << "Lt has arrays of pointers from 12.9";
  Problem batch = fp8;
  batch.uses_pointer_arrays = true;
  expect_attribute_refused(batch, unsupported, "A_SCALE_MODE", of::a_scale_mode,
                           ScaleMode::outer_vector);
}

TEST_P(OurRefusals, WhatNvidiasLtCrashesOn) {
  expect_refused(
      plain, invalid, "scalar is null", [](Uploaded& run) { run.pointers[alpha] = nullptr; },
      false);
  expect_refused(plain, CUBLAS_STATUS_NOT_INITIALIZED, "handle",
                 [](Uploaded& run) { run.handle = reinterpret_cast<cublasLtHandle_t>(&run); });
}

ON_EITHER_LT(Refusals);
INSTANTIATE_TEST_SUITE_P(Ours, OurRefusals, testing::Values(Whose::ours));

}  // namespace
}  // namespace cublas_lazy::test
