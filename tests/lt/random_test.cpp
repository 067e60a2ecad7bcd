// Seeded random products beside f64. NVIDIA's Lt gets the same ones, and must give the same numbers
// wherever it computes them.
#include <set>

#include "tests/lt/uploaded.hpp"

namespace cublas_lazy::test {
namespace {

/// Faults of cuBLAS 13.1.
bool goes_wrong_on_nvidias(const Problem& problem) {
  const auto is = [&](Role scalar, double value) {
    return problem.operands[scalar].values == std::vector<Number>{value};
  };
  // It takes GEMV's quick return, and so leaves C out of D.
  if (std::min(problem.m, problem.n) == 1 && is(alpha, 0) && is(beta, 1))
    return !problem.is_in_place;
  // It takes the members for aligned, whatever the preference says.
  return problem.uses_pointer_arrays && problem.types.a == CUDA_R_8I &&
         (problem.operands[a].offset | problem.operands[b].offset) != 0;
}

class RandomProducts : public OnEitherLt {
 protected:
  template <class Test>
  static void for_each_problem(int count, Test test) {
    unsigned seed = 1000U * static_cast<unsigned>(number_in("LT_SEED", 1));
    const char* only = std::getenv("LT_TYPES");
    for (const LtTypes& types : all_lt_types()) {
      std::mt19937 random(++seed + static_cast<unsigned>(count) * 100);
      if (only != nullptr && only != std::string(types.name)) continue;
      for (int i = 0; i < count; ++i)
        test(Problem(types, number_in("LT_SIDE", 300), random), random);
    }
  }

  const int cases = number_in("LT_CASES", 60);
};

TEST_P(RandomProducts, AreRightWithAnyWorkspace) {
  int computed = 0;
  int all = 0;
  for_each_problem(cases, [&](const Problem& problem, std::mt19937& random) {
    const size_t workspace_bytes = std::array<size_t, 3>{0, 64 << 10, 4 << 20}[random() % 3];
    const bool asks_first = random() % 2 == 0;
    if (whose == Whose::nvidias && goes_wrong_on_nvidias(problem)) return;
    Uploaded run(whose, lt_handle, problem, workspace_bytes);
    ++all;
    // NVIDIA's Lt could otherwise round the sums of split-K to D's type.
    run.prefer(of_preference::reduction_scheme_mask, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
    const cublasStatus_t status = run.search();
    if (whose == Whose::nvidias &&
        (status != success || run.multiply(&run.found[0].algo) != success))
      return;
    ASSERT_EQ(status, success) << problem.describe();
    ++computed;
    run.expect_right(Reference(problem, whose == Whose::nvidias),
                     asks_first || whose == Whose::nvidias ? &run.found[0].algo : nullptr);
  });
  std::cout << computed << " of " << all << " computed\n";
  EXPECT_GT(computed, all / 4);
}

class OurRandomProducts : public RandomProducts {};

/// Of each family, its unsplit form and one that splits.
TEST_P(OurRandomProducts, AreRightByEveryKernel) {
  int runs = 0;
  for_each_problem(cases / 6, [&](const Problem& problem, std::mt19937& /*random*/) {
    Uploaded run(whose, lt_handle, problem, 32 << 20);
    ASSERT_EQ(run.search(200), success) << problem.describe();
    const Reference reference(problem, false);
    std::set<std::pair<int, bool>> tried;
    for (const cublasLtMatmulHeuristicResult_t& result : run.found) {
      int id = 0;
      int splits = 0;
      LT(MatmulAlgoConfigGetAttribute)
      (&result.algo, CUBLASLT_ALGO_CONFIG_ID, &id, sizeof id, nullptr);
      LT(MatmulAlgoConfigGetAttribute)
      (&result.algo, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, &splits, sizeof splits, nullptr);
      if (!tried.emplace(id, splits > 1).second) continue;
      run.workspace_bytes = result.workspaceSize;
      run.expect_right(reference, &result.algo);
      ++runs;
    }
  });
  std::cout << runs << " runs\n";
  EXPECT_GT(runs, 0);
}

ON_EITHER_LT(RandomProducts);
INSTANTIATE_TEST_SUITE_P(Ours, OurRandomProducts, testing::Values(Whose::ours));

}  // namespace
}  // namespace cublas_lazy::test
