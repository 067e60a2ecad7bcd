// Every value of fp8, the rounding to 8 bits, and the special values of the epilogues.
#include <cmath>
#include <numeric>

#include "tests/lt/uploaded.hpp"

namespace cublas_lazy::test {
namespace {

class SpecialValues : public OnEitherLt {
 protected:
  /// Sets a problem up so that D is its epilogue of C.
  static Problem passing_c(const char* types, const std::vector<double>& values,
                           uint32_t epilogue = 1) {
    Problem problem(lt_types(types), (static_cast<int>(values.size()) + 15) / 16 * 16, 16, 16,
                    epilogue);
    for (Number& value : problem.operands[a].values) value = 0;
    for (Number& value : problem.operands[c].values) value = 0;
    std::copy(values.begin(), values.end(), problem.operands[c].values.begin());
    problem.operands[beta].values = {1};
    problem.operands[d_scale] = {};
    return problem;
  }

  Contents result_of(const Problem& problem) {
    Uploaded run(whose, lt_handle, problem);
    EXPECT_EQ(run.multiply(), success);
    return run.download();
  }

  static void expect_start(const std::vector<Number>& found, const std::vector<double>& expected) {
    for (size_t i = 0; i < expected.size(); ++i) {
      const double value = found[i].real();
      EXPECT_TRUE(std::isnan(expected[i]) ? std::isnan(value) : value == expected[i])
          << value << " at " << i << ", not " << expected[i];
    }
  }
};

/// Each row or column of the product is one of the 256 numbers in this input.
Problem passing_on(const std::vector<Number>& all, Role role, cudaDataType type_of_a,
                   cudaDataType type_of_b) {
  Problem problem(
      {{CUBLAS_COMPUTE_32F, CUDA_R_32F, type_of_a, type_of_b, CUDA_R_32F, CUDA_R_32F}, "fp8"},
      role == a ? 256 : 16, role == a ? 16 : 256, 16);
  for (size_t i = 0; i < 256 * size_t{16}; ++i)
    problem.operands[role].values[i] = i % 16 == i / 16 % 16 ? all[i / 16] : 0;
  for (Number& value : problem.operands[role == a ? b : a].values) value = 1;
  problem.operands[alpha].values = {1};
  problem.operands[beta].values = {0};
  problem.operands[a_scale] = problem.operands[b_scale] = {};
  return problem;
}

TEST_P(SpecialValues, EveryFp8IsReadExactlyAsAAndAsB) {
  bench::Bytes codes(256);
  std::iota(codes.begin(), codes.end(), 0);
  for (const auto& [type_of_a, type_of_b] : {std::pair(e4m3, e5m2), std::pair(e5m2, e4m3)}) {
    for (const auto& [role, type, step] :
         {std::tuple(a, type_of_a, 1U), std::tuple(b, type_of_b, 16U)}) {
      const std::vector<Number> all = bench::decode(codes, type);
      const Problem problem = passing_on(all, role, type_of_a, type_of_b);
      Uploaded run(whose, lt_handle, problem);
      ASSERT_EQ(run.search(whose == Whose::ours ? 100 : 1), success);
      for (const cublasLtMatmulHeuristicResult_t& algorithm : run.found) {
        run.upload();
        ASSERT_EQ(run.multiply(&algorithm.algo), success);
        const std::vector<Number> result = run.download()[d];
        for (size_t code = 0; code < 256; ++code)
          expect_start({result[step * code]}, {all[code].real()});
      }
    }
  }
}

TEST_P(SpecialValues, Fp8RoundsToEvenAndSaturates) {
  const std::vector<double> given{17,  19,  0x1p-10, 0x3p-10,  0x1.1p-10, -0x1.fp-7,
                                  464, 480, -60000,  HUGE_VAL, NAN};
  expect_start(result_of(passing_c("e4m3", given))[d],
               {16, 20, 0, 0x1p-8, 0x1p-9, -0x1p-6, 448, 448, -448, 448, NAN});
  expect_start(
      result_of(passing_c("e5m2", {9, 11, 0x1p-17, 0x3p-17, 61440, 1e30, -HUGE_VAL, NAN}))[d],
      {8, 12, 0, 0x1p-15, 57344, 57344, -57344, NAN});
}

TEST_P(SpecialValues, Int8RoundsToEvenAndSaturates) {
  Problem problem = passing_c("i8", {1, 3, -1, -5, 101, -101});
  problem.operands[beta].values = {1.5};
  expect_start(result_of(problem)[d], {2, 4, -2, -8, 127, -128});
}

TEST_P(SpecialValues, AnAlphaOfMinus0LeavesInt8InputsUnread) {
  Problem problem = passing_c("i8", {1, 3, -101});
  problem.operands[alpha].values = {-0.0};
  Uploaded run(whose, lt_handle, problem);
  ASSERT_EQ(run.search(whose == Whose::ours ? 100 : 1), success);
  if (whose == Whose::ours) run.pointers[a] = run.pointers[b] = nullptr;
  for (const cublasLtMatmulHeuristicResult_t& algorithm : run.found) {
    run.upload();
    ASSERT_EQ(run.multiply(&algorithm.algo), success);
    expect_start(run.download()[d], {1, 3, -101});
  }
}

TEST_P(SpecialValues, AmaxIsOverwrittenBeforeTheScaleAndKeepsNan) {
  Problem problem = passing_c("e4m3", {3, -600, 1});
  problem.operands[d_scale] = problem.operands[a_scale];
  expect_start(result_of(problem)[d_amax], {600});
  problem.operands[c].values[2] = NAN;
  expect_start(result_of(problem)[d_amax], {NAN});
}

TEST_P(SpecialValues, ReluKeepsNanAndSetsItsBit) {
  const Contents found = result_of(passing_c("f32", {0, NAN, HUGE_VAL, -HUGE_VAL, -1, 2},
                                             epilogue_bit::relu | epilogue_bit::aux));
  expect_start(found[d], {0, NAN, HUGE_VAL, 0, 0, 2});
  expect_start(found[aux], {1, 1, 1, 0, 0, 1});
}

TEST_P(SpecialValues, GeluOfALargeNumberIsItOr0) {
  for (const char* types : {"f32", "f64"})
    expect_start(
        result_of(passing_c(types, {0x1p100, -0x1p100, 40, HUGE_VAL, NAN}, epilogue_bit::gelu))[d],
        {0x1p100, 0, 40, HUGE_VAL, NAN});
}

/// Hopper's tensor cores keep about 14 bits of a sum of fp8, so many small terms are lost beside a
/// large one.
TEST_P(SpecialValues, WithoutFastAccumulationSmallTermsOfFp8StillCount) {
  constexpr int depth = 2048;
  Problem problem(lt_types("e5m2_e4m3_f32"), 16, 16, depth);
  for (const Role role : {a, b}) {
    std::vector<Number>& values = problem.operands[role].values;
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = i % depth == 0 ? 256 : i % depth < 128 ? 0 : 0.25;
  }
  problem.operands[beta].values = {0};
  Uploaded run(whose, lt_handle, problem, 0);
  ASSERT_EQ(run.search(whose == Whose::ours ? 100 : 1), success);
  for (const cublasLtMatmulHeuristicResult_t& algorithm : run.found)
    run.expect_right(Reference(problem, false), &algorithm.algo);
}

TEST_P(SpecialValues, ABatchOfPointersHasAPointerToEachVectorOfAlpha) {
  if (CUBLAS_VER_MAJOR < 12) GTEST_SKIP() << "Lt has arrays of pointers from 12.9";
  // A random problem of this kind, and one that NVIDIA's Lt computes.
  std::mt19937 random(1);
  Problem problem(lt_types("i8"), 32, random);
  while (!problem.uses_pointer_arrays || problem.pointer_mode < PointerMode::vectors ||
         problem.batch_count == 1 || problem.m % 16 != 0 || problem.k % 16 != 0 || problem.k == 0)
    problem = Problem(problem.types, 32, random);
  Uploaded(whose, lt_handle, problem).expect_right(Reference(problem, whose == Whose::nvidias));
}

ON_EITHER_LT(SpecialValues);

}  // namespace
}  // namespace cublas_lazy::test
