#include "src/backends/gpu/gemm/plan.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <tuple>

#include "src/backends/gpu/gemm/correction.hpp"
#include "src/backends/gpu/gemm/geometry.hpp"
#include "src/backends/gpu/gemm/plan_cache.hpp"

namespace cublas_lazy::builtin {
namespace {

constexpr Index gigabyte = Index{1} << 30;
constexpr Index megabyte = Index{1} << 20;
const Rates of_h100 = rates_of({{9, 0}, 1'980'000, 2'619'000, 5120, 2});
const Rates of_a100 = rates_of({{8, 0}, 1'410'000, 1'215'000, 5120, 2});
const Rates of_rtx_4090 = rates_of({{8, 9}, 2'520'000, 10'501'000, 384, 64});
const DeviceFacts h100{Tier::hopper, 132, 232448, 2 * gigabyte, 50 * megabyte, of_h100};
const DeviceFacts cards[] = {h100,
                             {Tier::hopper, 14, 232448, 4096, 5 * megabyte, of_h100},
                             {Tier::tensor, 108, 166912, gigabyte, 40 * megabyte, of_a100},
                             {Tier::tensor, 16, 101376, 0, megabyte, of_rtx_4090},
                             {Tier::portable, 80, 98304, gigabyte, 6 * megabyte, of_a100},
                             {Tier::portable, 1, 49152, 0, 0, rates_of({})}};

struct Sizes {
  Precision precision;
  int input_bytes;
  int accumulator_bytes;
};

constexpr Sizes f32{Precision::f32, 4, 4};
constexpr Sizes f16{Precision::f16, 2, 4};
constexpr Sizes tf32{Precision::tf32, 4, 4};
constexpr Sizes ctf32{Precision::ctf32, 8, 8};
constexpr Sizes all_sizes[] = {f32,
                               f16,
                               {Precision::f64, 8, 8},
                               {Precision::c32, 8, 8},
                               {Precision::c64, 16, 16},
                               {Precision::bf16, 2, 4},
                               tf32,
                               ctf32,
                               {Precision::i8, 1, 4},
                               {Precision::i8f, 1, 4},
                               {Precision::ci8, 2, 8}};

GemmFacts aligned(const Sizes& sizes, Index m, Index n, Index k, Index batch_count = 1) {
  const MatrixFacts input{sizes.input_bytes, true, true, true, batch_count == 1};
  return {sizes.precision,
          sizes.accumulator_bytes,
          m,
          n,
          k,
          batch_count,
          {input, input},
          {sizes.accumulator_bytes, false, true, true, batch_count == 1}};
}

/// Any product whose matrices fit in a terabyte.
GemmFacts any_facts(std::mt19937& random) {
  const auto up_to = [&](double bits) {
    return static_cast<Index>(std::exp2(std::uniform_real_distribution(0.0, bits)(random)));
  };
  GemmFacts facts{};
  const auto elements = [&] {
    const auto m = static_cast<double>(facts.m), n = static_cast<double>(facts.n);
    return (m * n + (m + n) * static_cast<double>(facts.k)) *
           static_cast<double>(facts.batch_count);
  };
  do {
    facts = aligned(all_sizes[random() % std::size(all_sizes)], up_to(33), up_to(33), up_to(33) - 1,
                    random() % 2 == 0 ? 1 : up_to(31));
  } while (elements() > 0x1p36);
  for (MatrixFacts& input : facts.inputs) {
    input.is_k_major = random() % 2 == 0;
    input.is_aligned = random() % 2 == 0;
    input.suits_tma = input.is_aligned && random() % 4 != 0;
  }
  facts.stores_directly = random() % 2 == 0;
  return facts;
}

void expect_inputs_readable(const GemmFacts& facts, const Plan& plan) {
  const GemmKernel& kernel = *plan.kernel;
  for (const size_t input : {0U, 1U}) {
    const MatrixFacts& matrix = facts.inputs[input];
    const bool is_k_major = plan.packs[input] || matrix.is_k_major;
    const bool takes_any_layout =
        !kernel.uses_tensor_cores() || kernel.is_f64() || kernel.method == Method::warp;
    EXPECT_TRUE(takes_any_layout || kernel.is_k_major[input] == is_k_major);
    EXPECT_TRUE(kernel.method != Method::warpgroup || plan.packs[input] || matrix.suits_tma);
  }
}

void expect_valid(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan) {
  SCOPED_TRACE(plan.kernel->name);
  EXPECT_LE(plan.kernel->tier, device.tier);
  EXPECT_LE(shared_bytes_of(facts, device, plan), device.shared_bytes);
  EXPECT_LE(scratch_offsets(facts, device, plan).back(), device.scratch_bytes);
  EXPECT_GE(plan.splits * plan.split_depth, facts.k);
  EXPECT_TRUE(plan.splits == 1 || (plan.splits - 1) * plan.split_depth < facts.k);
  EXPECT_TRUE(plan.splits == 1 || plan.split_depth % plan.kernel->tile_k == 0);
  EXPECT_TRUE(std::isfinite(estimate(facts, device, plan).total()));
  expect_inputs_readable(facts, plan);
}

TEST(GemmPlan, ItsCorrectionIsBoundedHoweverFarItLiesFromTheTimedOnes) {
  std::mt19937 random(6);
  for (int round = 0; round < 300 && !HasFailure(); ++round) {
    const GemmFacts facts = any_facts(random);
    for (const DeviceFacts& device : cards) {
      const Plan plan = *best_plan(facts, device);
      const Times times = estimate(facts, device, plan);
      const double factor = corrected_time(times, facts, device, plan) / times.total();
      EXPECT_LE(std::max(factor, 1 / factor), device.tier == Tier::hopper ? 1.7 : 1);
    }
  }
}

TEST(GemmPlan, F64IsNotCorrectedOnAHopperCardWithFewUnitsForIt) {
  DeviceFacts cut_down = h100;
  cut_down.rates = rates_of({{9, 0}, 1'980'000, 2'619'000, 5120, 64});
  const auto is_corrected = [](const Sizes& sizes, const DeviceFacts& device) {
    const GemmFacts facts = aligned(sizes, 3000, 3000, 3000);
    const Plan plan = *best_plan(facts, device);
    const Times times = estimate(facts, device, plan);
    return corrected_time(times, facts, device, plan) != times.total();
  };
  EXPECT_FALSE(is_corrected({Precision::f64, 8, 8}, cut_down));
  EXPECT_TRUE(is_corrected({Precision::f64, 8, 8}, h100));
  EXPECT_TRUE(is_corrected(f32, cut_down));
}

TEST(GemmPlan, EveryProductHasOneOnEveryDeviceAndAllAreValid) {
  std::mt19937 random(3);
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    const GemmFacts facts = any_facts(random);
    SCOPED_TRACE(testing::Message()
                 << facts.m << "x" << facts.n << "x" << facts.k << "x" << facts.batch_count);
    for (const DeviceFacts& device : cards) {
      EXPECT_TRUE(best_plan(facts, device).has_value());
      for (const Plan& plan : all_plans(facts, device)) expect_valid(facts, device, plan);
    }
  }
}

TEST(GemmPlan, ACachedOneIsTheOneThatWouldBeChosen) {
  const auto summary = [](const std::optional<Plan>& plan) {
    return std::tuple(plan->kernel->name, plan->packs, plan->splits, plan->split_depth);
  };
  std::mt19937 random(4);
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    // Few enough sizes that questions repeat, and differ in one fact alone.
    GemmFacts facts = any_facts(random);
    facts.m = facts.n = 700;
    facts.k = random() % 2 == 0 ? 700 : 70'000;
    facts.batch_count = 1;
    const DeviceFacts& device = cards[random() % 3];
    EXPECT_EQ(summary(cached_best_plan(facts, device)), summary(best_plan(facts, device)));
  }
}

TEST(GemmPlan, ALargeTf32InputIsNotPackedJustToTransposeIt) {
  for (const Sizes& sizes : {tf32, ctf32}) {
    for (const size_t large : {0U, 1U}) {
      GemmFacts facts = aligned(sizes, large == 0 ? 20'000 : 200, large == 1 ? 20'000 : 200, 5000);
      facts.inputs[large].is_k_major = false;
      const Plan plan = *best_plan(facts, h100);
      EXPECT_EQ(plan.kernel->method, Method::warpgroup);
      EXPECT_FALSE(plan.packs_any());
    }
  }
}

TEST(GemmPlan, SizesPastAllMemoryHaveNone) {
  constexpr Index huge = Index{1} << 62;
  for (const DeviceFacts& device : cards)
    EXPECT_FALSE(best_plan(aligned(f16, huge, huge, huge, huge), device));
}

TEST(GemmPlan, TheTileFollowsTheShape) {
  const auto kernel_for = [](const GemmFacts& facts) { return *best_plan(facts, h100)->kernel; };
  EXPECT_EQ(kernel_for(aligned(f16, 6000, 6000, 6000)).method, Method::warpgroup);
  EXPECT_GE(kernel_for(aligned(f32, 6000, 6000, 6000)).tile_m, 128);
  EXPECT_LE(kernel_for(aligned(f32, 20'000, 4, 3000)).tile_n, 16);
  EXPECT_LE(kernel_for(aligned(f32, 4, 20'000, 3000)).tile_m, 16);
  EXPECT_EQ(kernel_for(aligned(f16, 5, 5, 5, 50'000)).method, Method::direct);
}

GemmFacts small_unaligned_batch(const Sizes& sizes) {
  GemmFacts facts = aligned(sizes, 30, 27, 14, 9000);
  for (MatrixFacts& input : facts.inputs) {
    input.is_aligned = input.suits_tma = false;
    input.alignment = 2 * sizes.input_bytes;
  }
  return facts;
}

TEST(GemmPlan, SmallUnalignedMatricesGetAWarpEachAndAreNotPacked) {
  for (const Sizes& sizes : {f16, Sizes{Precision::bf16, 2, 4}, tf32, ctf32}) {
    const Plan plan = *best_plan(small_unaligned_batch(sizes), h100);
    EXPECT_EQ(plan.kernel->method, Method::warp);
    EXPECT_FALSE(plan.borrows());
  }
}

TEST(GemmPlan, NotEveryBlockFetchesTheZerosOfAThinInputWithAShortK) {
  for (const Index k : {1, 2, 4}) {
    for (const Index n : {8, 16}) {
      GemmFacts facts = aligned(f16, 9000, n, k, 300);
      facts.output.element_bytes = 2;
      facts.stores_directly = true;
      for (MatrixFacts& input : facts.inputs) input.is_k_major = false;
      facts.inputs[1].alignment = static_cast<int>(2 * n);
      const Plan plan = *best_plan(facts, h100);
      EXPECT_TRUE(plan.kernel->method != Method::warpgroup || plan.pairing == Pairing::shares_b)
          << "n " << n << ", k " << k;
    }
  }
}

TEST(GemmPlan, OfLoneProductsOnlyThinComplexTf32MayGetAWarpKernel) {
  const auto may_get_one = [](const GemmFacts& facts) {
    const std::vector<Plan> plans = all_plans(facts, h100);
    return std::any_of(plans.begin(), plans.end(),
                       [](const Plan& plan) { return plan.kernel->method == Method::warp; });
  };
  EXPECT_TRUE(may_get_one(aligned(ctf32, 40, 3000, 500)));
  EXPECT_FALSE(may_get_one(aligned(ctf32, 400, 3000, 500)));
  EXPECT_FALSE(may_get_one(aligned(tf32, 40, 3000, 500)));
}

TEST(GemmPlan, AWarpKernelGetsNothingThatItCannotCompute) {
  for (bool GemmFacts::*need :
       {&GemmFacts::is_fused, &GemmFacts::is_triangle, &GemmFacts::promotes_sums}) {
    GemmFacts facts = small_unaligned_batch({Precision::bf16, 2, 4});
    facts.*need = true;
    const std::vector<Plan> plans = all_plans(facts, h100);
    EXPECT_FALSE(plans.empty());
    for (const Plan& plan : plans) EXPECT_NE(plan.kernel->method, Method::warp);
  }
}

TEST(GemmPlan, Tf32MayGiveWayToFullPrecisionButNeverTheReverse) {
  const auto precisions_for = [](const Sizes& sizes) {
    std::set<Precision> precisions;
    for (const Plan& plan : all_plans(aligned(sizes, 30, 200, 200), h100))
      precisions.insert(plan.kernel->precision);
    return precisions;
  };
  EXPECT_EQ(precisions_for(tf32), (std::set{Precision::tf32, Precision::f32}));
  EXPECT_EQ(precisions_for(ctf32), (std::set{Precision::ctf32, Precision::c32}));
  EXPECT_EQ(precisions_for(f32), std::set{Precision::f32});
  EXPECT_EQ(precisions_for({Precision::c32, 8, 8}), std::set{Precision::c32});
}

TEST(GemmPlan, Int8IntoF32TakesTheTensorCoresWhereEachSplitIsShort) {
  const GemmFacts facts = aligned({Precision::i8f, 1, 4}, 64, 64, Index{1} << 20);
  EXPECT_TRUE(best_plan(facts, h100)->kernel->uses_tensor_cores());
  for (const GemmKernel* kernel : kernels_on(Tier::hopper, Precision::i8f)) {
    if (!kernel->uses_tensor_cores()) continue;
    EXPECT_FALSE(best_plan_of(kernel->family, 8, facts, h100)) << kernel->name;
    EXPECT_TRUE(best_plan_of(kernel->family, 9, facts, h100)) << kernel->name;
  }
}

TEST(GemmPlan, BlocksThatLeaveRoomOnTheDeviceAreSpreadEvenly) {
  const GemmKernels kernels = gemm_kernels_for(Precision::f32);
  const GemmKernel* kernel =
      std::find_if(kernels.begin(), kernels.end(),
                   [](const GemmKernel& one) { return one.tile_m == 64 && one.tile_n == 64; });
  const auto share_for = [&](Index side) {
    return even_share_of(aligned(f32, side, side, 30), h100, {kernel, {}, 1, 30});
  };
  EXPECT_EQ(share_for(700), 1);
  EXPECT_EQ(share_for(1000), 2);
  EXPECT_EQ(share_for(1400), 2);
  EXPECT_EQ(share_for(7000), 0);
}

TEST(GemmPlan, AWholeWaveOfATensorKernelIsSpreadEvenlyToo) {
  const GemmKernels kernels = gemm_kernels_for(Precision::tf32);
  const GemmKernel* kernel = std::find_if(
      kernels.begin(), kernels.end(),
      [](const GemmKernel& one) { return one.method == Method::tensor && one.tile_m == 64; });
  const GemmFacts facts =
      aligned(tf32, 64, 64, 60, Index{h100.multiprocessors} * kernel->resident_blocks - 10);
  EXPECT_EQ(even_share_of(facts, h100, {kernel, {}, 1, 60}), kernel->resident_blocks);
}

TEST(GemmPlan, AVectorKernelIsSpreadEvenlyOnlyWithinOneWave) {
  const GemmKernels kernels = gemm_kernels_for(Precision::f32);
  const GemmKernel* kernel =
      std::find_if(kernels.begin(), kernels.end(), [](const GemmKernel& one) {
        return one.method == Method::vector && !one.is_k_major[0] && one.tile_m == 32;
      });
  const auto share_for = [&](Index rows) {
    return even_share_of(aligned(f32, rows, 1, 900), h100, {kernel, {}, 1, 900});
  };
  EXPECT_EQ(share_for(4000), 1);
  EXPECT_EQ(share_for(8000), 2);
  EXPECT_EQ(share_for(16000), 0);
}

TEST(GemmPlan, OnlyATrianglesOwnSquareTilesAreLaunched) {
  GemmFacts facts = aligned(f32, 1000, 1000, 1000);
  facts.is_triangle = true;
  std::set<bool> shapes_seen;
  for (const Plan& plan : all_plans(facts, h100)) {
    const TileGrid grid = tile_grid_of(facts, plan);
    const bool is_square = plan.kernel->tile_m == plan.kernel->tile_n;
    shapes_seen.insert(is_square);
    EXPECT_EQ(grid.launched(),
              is_square ? grid.down * (grid.down + 1) / 2 : grid.down * grid.across)
        << plan.kernel->name;
  }
  EXPECT_EQ(shapes_seen.size(), 2U);
}

TEST(GemmPlan, AnEdgeTileLoadsOnlyTheLinesThatItHas) {
  const GemmKernels kernels = gemm_kernels_for(Precision::f16);
  const GemmKernel* kernel = std::find_if(
      kernels.begin(), kernels.end(),
      [](const GemmKernel& one) { return one.name == "hopper_gemm_f16_tn_256x128x64"; });
  const auto lines_at_edge = [&](Index m, Pairing pairing) {
    const Plan plan{kernel, {}, 1, 999, pairing};
    return ring_of(aligned(f16, m, 999, 999), h100, plan).edge_bytes[0] / box_line_bytes;
  };
  EXPECT_EQ(lines_at_edge(291, Pairing::none), 40);
  EXPECT_EQ(lines_at_edge(291, Pairing::shares_a), 48);
  EXPECT_EQ(lines_at_edge(35, Pairing::none), 40);
  EXPECT_EQ(lines_at_edge(500, Pairing::none), 256);
  EXPECT_EQ(lines_at_edge(512, Pairing::none), 256);
}

TEST(GemmPlan, ACardsRatesFollowFromWhatItsDriverTells) {
  EXPECT_EQ(of_h100.memory_bytes_per_ns, 3352);
  EXPECT_EQ(of_h100.tensor_f64, 128);
  EXPECT_EQ(of_rtx_4090.memory_bytes_per_ns, 1008);
  EXPECT_EQ(of_rtx_4090.tensor_f64, 2);
}

TEST(GemmPlan, ACardWithFewF64UnitsWastesNoneOfThemOnPadding) {
  const GemmFacts facts = aligned({Precision::f64, 8, 8}, 8192, 40, 8192);
  const DeviceFacts consumer{Tier::tensor, 128, 101376, gigabyte, 72 * megabyte, of_rtx_4090};
  const Plan plan = *best_plan(facts, consumer);
  EXPECT_LE(plan.kernel->tile_n, 16);
  const double at_peak = 8192.0 * 40 * 8192 / (128 * 2 * 2520);
  EXPECT_GE(estimate(facts, consumer, plan).total(), at_peak);
}

TEST(Divisor, GivesWhatADivisionWould) {
  std::mt19937 random(5);
  for (int round = 0; round < 100'000; ++round) {
    const auto below_2_to_31 = [&] {
      return static_cast<unsigned>(random() >> (1 + random() % 31));
    };
    const unsigned divisor = std::max(below_2_to_31(), 1U);
    const unsigned number = round % 2 == 0 ? below_2_to_31() : 0x7fffffff / divisor * divisor - 1;
    const auto [quotient, remainder] = Divisor::of(divisor).divide(number);
    ASSERT_EQ(std::pair(quotient, remainder), std::pair(number / divisor, number % divisor));
  }
}

TEST(GemmPlan, SplitKIsOnlyForProductsThatWouldLeaveTheDeviceIdle) {
  EXPECT_GT(best_plan(aligned(f16, 100, 100, 100'000), h100)->splits, 30);
  EXPECT_EQ(best_plan(aligned(f16, 10'000, 10'000, 100'000), h100)->splits, 1);
  EXPECT_EQ(best_plan(aligned(f16, 100, 100, 100), h100)->splits, 1);
}

}  // namespace
}  // namespace cublas_lazy::builtin
