#include "src/builtin/blas/gemm_plan.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <tuple>

#include "src/builtin/blas/plan_memory.hpp"

namespace cublas_lazy::builtin {
namespace {

constexpr Index gigabyte = Index{1} << 30;
constexpr Card h100{Tier::hopper, 132, 232448, 2 * gigabyte};
constexpr Card cards[] = {h100,
                          {Tier::hopper, 14, 232448, 4096},
                          {Tier::tensor, 108, 166912, gigabyte},
                          {Tier::tensor, 16, 101376, 0},
                          {Tier::portable, 80, 98304, gigabyte},
                          {Tier::portable, 1, 49152, 0}};

struct Sizes {
  Numbers numbers;
  int input_bytes;
  int sum_bytes;
};

constexpr Sizes f32{Numbers::f32, 4, 4};
constexpr Sizes f16{Numbers::f16, 2, 4};
constexpr Sizes all_sizes[] = {f32,
                               f16,
                               {Numbers::f64, 8, 8},
                               {Numbers::c32, 8, 8},
                               {Numbers::c64, 16, 16},
                               {Numbers::bf16, 2, 4},
                               {Numbers::tf32, 4, 4},
                               {Numbers::ctf32, 8, 8},
                               {Numbers::i8, 1, 4},
                               {Numbers::i8f, 1, 4},
                               {Numbers::ci8, 2, 8}};

GemmFacts aligned(const Sizes& sizes, Index m, Index n, Index k, Index members = 1) {
  const MatrixFacts input{sizes.input_bytes, true, true, true, members == 1};
  return {sizes.numbers,
          sizes.sum_bytes,
          m,
          n,
          k,
          members,
          {input, input},
          {sizes.sum_bytes, false, true, true, members == 1}};
}

/// Any product whose matrices fit in a terabyte.
GemmFacts any_facts(std::mt19937& random) {
  const auto up_to = [&](double bits) {
    return static_cast<Index>(std::exp2(std::uniform_real_distribution(0.0, bits)(random)));
  };
  GemmFacts facts{};
  const auto elements = [&] {
    const auto m = static_cast<double>(facts.m), n = static_cast<double>(facts.n);
    return (m * n + (m + n) * static_cast<double>(facts.k)) * static_cast<double>(facts.members);
  };
  do {
    facts = aligned(all_sizes[random() % std::size(all_sizes)], up_to(33), up_to(33), up_to(33) - 1,
                    random() % 2 == 0 ? 1 : up_to(31));
  } while (elements() > 0x1p36);
  for (MatrixFacts& input : facts.inputs) {
    input.runs_along_k = random() % 2 == 0;
    input.is_aligned = random() % 2 == 0;
    input.suits_engine = input.is_aligned && random() % 4 != 0;
  }
  return facts;
}

void expect_inputs_readable(const GemmFacts& facts, const Plan& plan) {
  const GemmKernel& kernel = *plan.kernel;
  for (const size_t input : {0U, 1U}) {
    const MatrixFacts& matrix = facts.inputs[input];
    const bool runs_along_k = plan.packs[input] || matrix.runs_along_k;
    EXPECT_TRUE(kernel.tier == Tier::portable || kernel.along_k[input] == runs_along_k);
    EXPECT_TRUE(kernel.method != Method::warpgroup || plan.packs[input] || matrix.suits_engine);
  }
}

void expect_valid(const GemmFacts& facts, const Card& card, const Plan& plan) {
  SCOPED_TRACE(plan.kernel->name);
  EXPECT_LE(plan.kernel->tier, card.tier);
  EXPECT_LE(shared_bytes_of(plan), card.shared_bytes);
  EXPECT_LE(scratch_offsets(facts, plan).back(), card.scratch_bytes);
  EXPECT_GE(plan.parts * plan.part_depth, facts.k);
  EXPECT_TRUE(plan.parts == 1 || (plan.parts - 1) * plan.part_depth < facts.k);
  EXPECT_TRUE(plan.parts == 1 || plan.part_depth % plan.kernel->depth == 0);
  EXPECT_TRUE(std::isfinite(estimate(facts, card, plan, plan.kernel->speed, overheads)));
  expect_inputs_readable(facts, plan);
}

TEST(GemmPlan, EveryProductHasOneOnEveryCardAndAllAreValid) {
  std::mt19937 random(3);
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    const GemmFacts facts = any_facts(random);
    SCOPED_TRACE(testing::Message()
                 << facts.m << "x" << facts.n << "x" << facts.k << "x" << facts.members);
    for (const Card& card : cards) {
      EXPECT_TRUE(best_plan(facts, card).has_value());
      for (const Plan& plan : all_plans(facts, card)) expect_valid(facts, card, plan);
    }
  }
}

TEST(GemmPlan, ARememberedOneIsTheOneThatWouldBeChosen) {
  const auto summary = [](const std::optional<Plan>& plan) {
    return std::tuple(plan->kernel->name, plan->packs, plan->parts, plan->part_depth);
  };
  std::mt19937 random(4);
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    // Few enough sizes that questions repeat, and differ in one fact alone.
    GemmFacts facts = any_facts(random);
    facts.m = facts.n = 700;
    facts.k = random() % 2 == 0 ? 700 : 70'000;
    facts.members = 1;
    const Card& card = cards[random() % 3];
    EXPECT_EQ(summary(remembered_best_plan(facts, card)), summary(best_plan(facts, card)));
  }
}

TEST(GemmPlan, ALargeTf32InputIsNotPackedJustToTurnIt) {
  for (const size_t large : {0U, 1U}) {
    GemmFacts facts =
        aligned({Numbers::tf32, 4, 4}, large == 0 ? 20'000 : 200, large == 1 ? 20'000 : 200, 5000);
    facts.inputs[large].runs_along_k = false;
    const Plan plan = *best_plan(facts, h100);
    EXPECT_EQ(plan.kernel->method, Method::warpgroup);
    EXPECT_FALSE(plan.packs_any());
  }
}

TEST(GemmPlan, SizesPastAllMemoryHaveNone) {
  constexpr Index huge = Index{1} << 62;
  for (const Card& card : cards)
    EXPECT_FALSE(best_plan(aligned(f16, huge, huge, huge, huge), card));
}

TEST(GemmPlan, TheTileFollowsTheShape) {
  const auto kernel_for = [](const GemmFacts& facts) { return *best_plan(facts, h100)->kernel; };
  EXPECT_EQ(kernel_for(aligned(f16, 6000, 6000, 6000)).method, Method::warpgroup);
  EXPECT_GE(kernel_for(aligned(f32, 6000, 6000, 6000)).rows, 128);
  EXPECT_LE(kernel_for(aligned(f32, 20'000, 4, 3000)).columns, 16);
  EXPECT_LE(kernel_for(aligned(f32, 4, 20'000, 3000)).rows, 16);
  EXPECT_EQ(kernel_for(aligned(f16, 5, 5, 5, 50'000)).method, Method::direct);
}

TEST(GemmPlan, Tf32MayGiveWayToFullPrecisionButNeverTheReverse) {
  const auto numbers_for = [](const Sizes& sizes) {
    std::set<Numbers> numbers;
    for (const Plan& plan : all_plans(aligned(sizes, 30, 200, 200), h100))
      numbers.insert(plan.kernel->numbers);
    return numbers;
  };
  EXPECT_EQ(numbers_for({Numbers::tf32, 4, 4}), (std::set{Numbers::tf32, Numbers::f32}));
  EXPECT_EQ(numbers_for({Numbers::ctf32, 8, 8}), (std::set{Numbers::ctf32, Numbers::c32}));
  EXPECT_EQ(numbers_for(f32), std::set{Numbers::f32});
  EXPECT_EQ(numbers_for({Numbers::c32, 8, 8}), std::set{Numbers::c32});
}

TEST(GemmPlan, ALongKernelThatLeavesRoomOnTheCardDoesNotStartEarly) {
  const GemmKernels kernels = gemm_kernels_for(Numbers::f32);
  const GemmKernel* kernel =
      std::find_if(kernels.begin(), kernels.end(),
                   [](const GemmKernel& one) { return one.rows == 64 && one.columns == 64; });
  const auto starts_early = [&](Index side, Index k) {
    return gains_from_early_start(aligned(f32, side, side, k), h100, {kernel, {}, 1, k});
  };
  EXPECT_TRUE(starts_early(700, 30));
  EXPECT_FALSE(starts_early(700, 3000));
  EXPECT_TRUE(starts_early(7000, 3000));
}

TEST(GemmPlan, OnlySumsThatWouldLeaveTheCardIdleAreSplit) {
  EXPECT_GT(best_plan(aligned(f16, 100, 100, 100'000), h100)->parts, 30);
  EXPECT_EQ(best_plan(aligned(f16, 10'000, 10'000, 100'000), h100)->parts, 1);
  EXPECT_EQ(best_plan(aligned(f16, 100, 100, 100), h100)->parts, 1);
}

}  // namespace
}  // namespace cublas_lazy::builtin
