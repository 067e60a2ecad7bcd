// The builtin GEMM on random real numbers, beside NVIDIA's and a float64 reference. CTest runs this
// once for each tier. BUILTIN_CASES sets the number of cases for each type, and BUILTIN_SIDE
// the greatest m and n with which every plan is run. BUILTIN_ALONE leaves cuBLAS out, whose own
// kernels fault under racecheck.
#include <cublas_lazy/cublas_lazy.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <set>

#include "src/backends/gpu/gemm/call.hpp"
#include "tests/api/device.hpp"
#include "tests/gpu/random_gemm.hpp"
#include "tests/gpu/real_cublas.hpp"

namespace cublas_lazy::test {
namespace {

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : otherwise;
}

void check_plan(const RandomGemm& gemm, const builtin::GemmCall& call, const builtin::Plan& plan) {
  SCOPED_TRACE(gemm.describe());
  ASSERT_TRUE(call.queue(plan));
  EXPECT_EQ(gemm.count_wrong(gemm.c.take()), 0)
      << plan.kernel->name << " packs " << plan.packs[0] << plan.packs[1] << " splits "
      << plan.splits << " pairing " << static_cast<int>(plan.pairing) << " tail "
      << plan.shares_tail;
}

class BuiltinGemm : public Device, public testing::WithParamInterface<Precision> {
 protected:
  void SetUp() override {
    Device::SetUp();
    if (handle == nullptr) return;
    ASSERT_EQ(cublas_lazy_get_backend(), CUBLAS_LAZY_BACKEND_BUILTIN);
  }

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random); }

  /// Often around the edge of a tile.
  int size() { return between(0, 5) == 0 ? between(1, 2) * 128 + between(-1, 9) : between(1, 70); }

  RandomGemm::Shape any_shape() {
    const bool is_aligned = between(0, 1) == 0;
    const bool suits_int8 = is_int8(types.input) && is_aligned && between(0, 3) != 0;
    const auto op = [&](cublasOperation_t for_int8) {
      return suits_int8 ? for_int8 : static_cast<cublasOperation_t>(between(0, 2));
    };
    return {size(),
            size(),
            between(0, 9) == 0 ? between(500, 3000) : size(),
            between(0, 3) == 0 ? between(2, 3) : 1,
            op(CUBLAS_OP_T),
            op(CUBLAS_OP_N),
            is_aligned};
  }

  /// Each 8 in a row have every layout, aligned and not. Most k wrap around the pipeline.
  RandomGemm::Shape shape_for_plans(int round) {
    const auto op = [&](int bit) {
      return (round & bit) == 0 ? CUBLAS_OP_N : static_cast<cublasOperation_t>(between(1, 2));
    };
    const bool is_aligned = (round & 4) == 0;
    const int step = is_aligned && between(0, 3) != 0 ? 8 : 1;
    const bool is_tiny = round % 3 == 2;
    const int side = is_tiny ? 24 : setting("BUILTIN_SIDE", 300);
    const int deepest = std::min(8 * side, 1200) / static_cast<int>(element_size(types.input));
    const int depth = between(1, is_tiny ? 40 : deepest);
    return {between(1, side / step) * step,
            between(1, side),
            depth,
            between(1, is_tiny ? 20 : 2),
            op(1),
            op(2),
            is_aligned,
            round % 3 == 1};
  }

  /// Through arrays of pointers, with the scalars on the device.
  Bytes result_by_pointers(const RandomGemm& gemm);

  /// Gives whether cuBLAS could take part.
  bool check_one_case(const GemmLibrary& theirs);

  void check_every_plan(const RandomGemm& gemm, std::set<std::string_view>& kernels_used);

  const int cases = setting("BUILTIN_CASES", 250);
  const Types types = GetParam().types;
  std::mt19937 random{20261225};
};

Bytes BuiltinGemm::result_by_pointers(const RandomGemm& gemm) {
  const RandomGemm::Shape& shape = gemm.shape;
  std::vector<void*> pointers;
  for (const Batch* batch : {&gemm.a, &gemm.b, &gemm.c}) {
    for (int member = 0; member < 3; ++member)
      pointers.push_back(batch->matrix(std::min(member, shape.count - 1)));
  }
  void** arrays = upload(pointers);
  const unsigned char* scalars = upload(gemm.scalars);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  EXPECT_EQ(cublasGemmBatchedEx(handle, shape.op_a, shape.op_b, shape.m, shape.n, shape.k, scalars,
                                arrays, types.input, gemm.a.shape.ld, arrays + 3, types.input,
                                gemm.b.shape.ld, scalars + gemm.scalars.size() / 2, arrays + 6,
                                types.output, gemm.c.shape.ld, shape.count, types.compute,
                                CUBLAS_GEMM_DEFAULT),
            CUBLAS_STATUS_SUCCESS);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  return gemm.c.take();
}

bool BuiltinGemm::check_one_case(const GemmLibrary& theirs) {
  const RandomGemm gemm(GetParam(), any_shape(), random);
  SCOPED_TRACE(gemm.describe());
  const auto our_result = [&] {
    EXPECT_EQ(GemmLibrary{handle}.run(gemm.problem(), types.compute), CUBLAS_STATUS_SUCCESS);
    return gemm.c.take();
  };
  const Bytes result = our_result();
  EXPECT_EQ(gemm.count_wrong(result), 0);
  EXPECT_TRUE(our_result() == result);
  EXPECT_EQ(gemm.count_wrong(result_by_pointers(gemm)), 0);

  // cuBLAS can read A and B when alpha is 0, and takes int8 in few layouts.
  const RandomGemm::Shape& shape = gemm.shape;
  const bool suits_int8 =
      shape.is_aligned && shape.op_a == CUBLAS_OP_T && shape.op_b == CUBLAS_OP_N;
  if (theirs.handle == nullptr || gemm.alpha == Number() || (is_int8(types.input) && !suits_int8) ||
      theirs.run(gemm.problem(), types.compute) != CUBLAS_STATUS_SUCCESS) {
    return false;
  }
  EXPECT_EQ(gemm.count_unlike(result, gemm.c.take()), 0);
  return true;
}

TEST_P(BuiltinGemm, AgreesWithCublasAndFloat64) {
  static const bool is_alone = std::getenv("BUILTIN_ALONE") != nullptr;
  static const GemmLibrary theirs =
      is_alone ? GemmLibrary{} : load_real_cublas(CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  if (!is_alone && theirs.handle == nullptr)
    GTEST_SKIP() << "no cuBLAS to compare with: " << real_cublas_path;
  int beside_cublas = 0;
  for (int round = 0; round < cases && !HasFailure(); ++round)
    beside_cublas += check_one_case(theirs) ? 1 : 0;
  EXPECT_GE(beside_cublas, is_alone ? 0 : cases / 20);
  std::printf("%s: %d cases, %d of them beside cuBLAS\n", GetParam().name, cases, beside_cublas);
}

void BuiltinGemm::check_every_plan(const RandomGemm& gemm,
                                   std::set<std::string_view>& kernels_used) {
  builtin::GemmCall call({blas::product_of(gemm.problem())}, {});
  // With few multiprocessors, a block of a persistent grid takes several tiles.
  if (between(0, 1) == 0) call.device().multiprocessors = between(2, 5);
  const builtin::GemmKernel* last_split = nullptr;
  for (const builtin::Plan& plan : all_plans(call.facts(), call.device())) {
    // A lower tier has a run of its own.
    if (plan.kernel->tier != call.device().tier && between(0, 7) != 0) continue;
    if (plan.splits > 1 && std::exchange(last_split, plan.kernel) == plan.kernel &&
        between(0, 3) != 0)
      continue;
    ASSERT_NO_FATAL_FAILURE(check_plan(gemm, call, plan));
    kernels_used.insert(plan.kernel->name);
  }
}

TEST_P(BuiltinGemm, EveryPlanIsRightAndNotOnlyTheBest) {
  std::set<std::string_view> used;
  for (int round = 0; round < std::max(8, cases / 10) && !HasFailure(); ++round)
    check_every_plan(RandomGemm(GetParam(), shape_for_plans(round), random), used);
  for (int round = 0; round < std::max(8, cases / 10) && !HasFailure(); ++round) {
    RandomGemm::Shape shape = shape_for_plans(round);
    (round % 5 == 4 ? shape.m : shape.n) = 1;
    if (shape.is_aligned && round % 3 != 0) shape.k = (shape.k + 7) / 8 * 8;
    check_every_plan(RandomGemm(GetParam(), shape, random), used);
  }
  // Some direct and warp kernels take only shapes that chance may not bring.
  RandomGemm::Shape of_short_sums = shape_for_plans(between(0, 7));
  of_short_sums.count = 2;
  of_short_sums.n = between(5, 20);
  of_short_sums.k = between(1, 32);
  check_every_plan(RandomGemm(GetParam(), of_short_sums, random), used);
  RandomGemm::Shape of_two_columns = shape_for_plans(between(0, 7));
  of_two_columns.n = 2;
  const RandomGemm example(GetParam(), of_two_columns, random);
  check_every_plan(example, used);
  builtin::GemmCall call({blas::product_of(example.problem())}, {});
  for (const builtin::GemmKernel& kernel : gemm_kernels_for(call.facts().precision)) {
    if (kernel.tier != call.device().tier) continue;
    EXPECT_THAT(used, testing::Contains(kernel.name));
  }
  EXPECT_THAT(used, Not(testing::IsEmpty()));
}

TEST_P(BuiltinGemm, LongRowsAreABatchOfDotProductsIfTheirColumnsFillNoChunk) {
  const int most_rows = 15 / static_cast<int>(element_size(types.input));
  std::set<std::string_view> used;
  for (const bool is_aligned : {false, true}) {
    RandomGemm::Shape shape = shape_for_plans(is_aligned ? 0 : 4);
    shape.m = between(2, std::max(most_rows, 2));
    shape.n = 1;
    shape.k = between(1024, 1500);
    shape.count = 1;
    const RandomGemm gemm(GetParam(), shape, random);
    const builtin::GemmCall call({blas::product_of(gemm.problem())}, {});
    EXPECT_EQ(call.facts().batch_count, shape.m <= most_rows ? shape.m : 1);
    check_plan(gemm, call, call.best_plan());
    check_every_plan(gemm, used);
  }
}

TEST_P(BuiltinGemm, EveryWarpPlanIsRightOnBatchesOfSmallMatrices) {
  std::set<bool> was_split;
  for (int round = 0; round < std::max(16, cases / 2) && !HasFailure(); ++round) {
    RandomGemm::Shape shape = shape_for_plans(round);
    shape.m = between(1, 70);
    shape.n = between(1, 40);
    shape.k = round % 7 == 0 ? between(130, 200) : between(1, 50);
    shape.count = between(2, 5);
    const RandomGemm gemm(GetParam(), shape, random);
    builtin::GemmCall call({blas::product_of(gemm.problem())}, {});
    const auto is_by_warps = [](const builtin::GemmKernel* kernel) {
      return kernel->method == builtin::Method::warp;
    };
    const auto kernels = kernels_on(call.device().tier, call.facts().precision);
    if (std::none_of(kernels.begin(), kernels.end(), is_by_warps))
      GTEST_SKIP() << "this tier has no warp kernel for these types";
    for (const builtin::Plan& plan : all_plans(call.facts(), call.device())) {
      if (!is_by_warps(plan.kernel)) continue;
      was_split.insert(plan.splits > 1);
      ASSERT_NO_FATAL_FAILURE(check_plan(gemm, call, plan));
    }
  }
  EXPECT_THAT(was_split, testing::ElementsAre(false, true));
}

TEST_P(BuiltinGemm, ASharedTailIsRightEachTimeThatItsScratchIsUsed) {
  int shared_tails = 0;
  for (int round = 0; round < 40 && shared_tails < 60 && !HasFailure(); ++round) {
    RandomGemm::Shape shape = shape_for_plans(round % 2 + round % 4 / 2 * 6);
    shape.is_aligned = true;
    shape.m = between(1, 40) * 8;
    shape.k = between(1500, 3000) / static_cast<int>(element_size(types.input));
    const RandomGemm gemm(GetParam(), shape, random);
    builtin::GemmCall call({blas::product_of(gemm.problem())}, {});
    const builtin::GemmKernel* best = kernels_on(call.device().tier, call.facts().precision)[0];
    if (best->tier != Tier::hopper) GTEST_SKIP() << "only Hopper's kernels share a tail";
    call.device().multiprocessors = between(2, 14);
    for (const builtin::Plan& plan : all_plans(call.facts(), call.device())) {
      if (!plan.shares_tail) continue;
      ++shared_tails;
      ASSERT_NO_FATAL_FAILURE(check_plan(gemm, call, plan));
    }
  }
  EXPECT_GT(shared_tails, 10);
}

using BuiltinTf32 = Device;

TEST_F(BuiltinTf32, EveryPlanKeepsANanWhateverItsPayload) {
  constexpr int side = 32;
  constexpr size_t parts = size_t{2} * side * side;
  const std::array<float, 2> one{1, 0}, zero{0, 0};
  for (const uint32_t nan : {0x7f800001U, 0xff801000U, 0x7fffffffU, 0xffffffffU}) {
    std::vector<float> numbers(parts, 1);
    const float* ones = upload(numbers);
    std::memcpy(numbers.data(), &nan, sizeof nan);
    const float* with_nan = upload(numbers);
    float* c = upload(numbers);
    for (int variant = 0; variant < 16; ++variant) {
      const cudaDataType type = (variant & 1) != 0 ? CUDA_C_32F : CUDA_R_32F;
      const auto operand = [&](bool has_nan, int bit) {
        return blas::Operand{has_nan ? with_nan : ones, type, side, 0,
                             (variant & bit) != 0 ? CUBLAS_OP_T : CUBLAS_OP_N};
      };
      blas::Gemm problem{side,
                         side,
                         side,
                         operand(variant < 8, 2),
                         operand(variant >= 8, 4),
                         {c, type, side},
                         type,
                         one.data(),
                         zero.data()};
      problem.allows_tf32 = true;
      builtin::GemmCall call({blas::product_of(problem)}, {});
      for (const builtin::Plan& plan : all_plans(call.facts(), call.device())) {
        if (plan.kernel->tier == Tier::portable && variant > 0) continue;
        ASSERT_TRUE(call.queue(plan));
        EXPECT_TRUE(std::isnan(download(c, 1)[0])) << plan.kernel->name << " " << std::hex << nan;
      }
    }
  }
}

TEST_F(BuiltinTf32, EveryPlanTakesComplexNumbersThatAreAlignedOnlyAsTheirParts) {
  constexpr int side = 19;
  std::vector<Number> numbers(size_t{side} * side);
  int count = 0;
  for (Number& number : numbers) {
    number = Number(count % 7 - 3, count % 5 - 1);
    ++count;
  }
  const Bytes matrix = encode(numbers, CUDA_C_32F), one = encode({1}, CUDA_C_32F);
  const auto shifted_copy = [&] {
    Bytes bytes = matrix;
    bytes.insert(bytes.begin(), sizeof(float), 0);
    return upload(bytes) + sizeof(float);
  };
  const unsigned char* input = shifted_copy();
  unsigned char* c = shifted_copy();
  for (const cublasOperation_t op : {CUBLAS_OP_N, CUBLAS_OP_C}) {
    const auto at = [&](size_t row, size_t column) {
      return op == CUBLAS_OP_N ? numbers[row + column * side] : conj(numbers[column + row * side]);
    };
    std::vector<Number> expected = numbers;
    for (size_t i = 0; i < expected.size(); ++i) {
      for (size_t p = 0; p < side; ++p) expected[i] += at(i % side, p) * at(p, i / side);
    }
    const blas::Operand operand{input, CUDA_C_32F, side, 0, op};
    blas::Gemm problem{side,       side,       side,      operand, operand, {c, CUDA_C_32F, side},
                       CUDA_C_32F, one.data(), one.data()};
    problem.allows_tf32 = true;
    const builtin::GemmCall call({blas::product_of(problem)}, {});
    for (const builtin::Plan& plan : all_plans(call.facts(), call.device())) {
      ASSERT_EQ(cudaMemcpy(c, matrix.data(), matrix.size(), cudaMemcpyHostToDevice), cudaSuccess);
      ASSERT_TRUE(call.queue(plan));
      EXPECT_EQ(decode(download(c, matrix.size()), CUDA_C_32F), expected) << plan.kernel->name;
    }
  }
}

class BuiltinInt8 : public Device {
 protected:
  /// Every byte is -128, and each term is `term` times its square.
  void expect_sums_of_least_numbers(cudaDataType type, cublasOperation_t op_a,
                                    cublasOperation_t op_b, int k, Number term) {
    constexpr int side = 8;
    const cudaDataType of_sums = is_complex(type) ? CUDA_C_32F : CUDA_R_32F;
    const Bytes one = encode({1}, of_sums), zero = encode({0}, of_sums);
    const Bytes expected = encode(std::vector(size_t{side} * side, term * (16384.0 * k)), of_sums);
    const unsigned char* least =
        upload(Bytes(size_t{side} * static_cast<size_t>(k) * element_size(type), 0x80));
    unsigned char* c = upload(expected);
    const blas::Gemm problem{side,
                             side,
                             k,
                             {least, type, op_a == CUBLAS_OP_N ? side : k, 0, op_a},
                             {least, type, op_b == CUBLAS_OP_N ? k : side, 0, op_b},
                             {c, of_sums, side},
                             of_sums,
                             one.data(),
                             zero.data()};
    const builtin::GemmCall call({blas::product_of(problem)}, {});
    for (const builtin::Plan& plan : all_plans(call.facts(), call.device())) {
      ASSERT_EQ(cudaMemset(c, 0xff, expected.size()), cudaSuccess);
      ASSERT_TRUE(call.queue(plan));
      EXPECT_EQ(decode(download(c, expected.size()), of_sums), decode(expected, of_sums))
          << plan.kernel->name << " with k " << k;
    }
  }
};

TEST_F(BuiltinInt8, NoPlanIntoF32OverflowsItsSums) {
  for (const int k : {(1 << 17) - 16, 1 << 17, 1 << 18})
    expect_sums_of_least_numbers(CUDA_R_8I, CUBLAS_OP_T, CUBLAS_OP_N, k, 1);
  for (const int k : {(1 << 16) - 16, 1 << 16, 1 << 17})
    expect_sums_of_least_numbers(CUDA_C_8I, CUBLAS_OP_T, CUBLAS_OP_N, k, {0, 2});
}

TEST_F(BuiltinInt8, EveryPlanNegatesMinus128) {
  expect_sums_of_least_numbers(CUDA_C_8I, CUBLAS_OP_C, CUBLAS_OP_N, 40, 2);
  expect_sums_of_least_numbers(CUDA_C_8I, CUBLAS_OP_N, CUBLAS_OP_C, 40, 2);
  expect_sums_of_least_numbers(CUDA_C_8I, CUBLAS_OP_C, CUBLAS_OP_C, 40, {0, -2});
}

INSTANTIATE_TEST_SUITE_P(Types, BuiltinGemm, testing::ValuesIn(precisions),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace cublas_lazy::test
