// What autotuners and frameworks do with algorithms and handles.
#include <set>

#include "tests/lt/uploaded.hpp"

namespace cublas_lazy::test {
namespace {

class Algorithms : public OnEitherLt {
 protected:
  template <class Value = int>
  std::vector<Value> capability(const cublasLtMatmulAlgo_t& algorithm,
                                cublasLtMatmulAlgoCapAttributes_t which) {
    size_t bytes = 0;
    EXPECT_EQ(LT(MatmulAlgoCapGetAttribute)(&algorithm, which, nullptr, 0, &bytes), success);
    std::vector<Value> values(std::max<size_t>(bytes / sizeof(Value), 1));
    if (bytes != 0) {
      EXPECT_EQ(LT(MatmulAlgoCapGetAttribute)(&algorithm, which, values.data(), bytes, &bytes),
                success);
    }
    return values;
  }

  int setting(const cublasLtMatmulAlgo_t& algorithm, cublasLtMatmulAlgoConfigAttributes_t which) {
    int value = -1;
    EXPECT_EQ(LT(MatmulAlgoConfigGetAttribute)(&algorithm, which, &value, sizeof value, nullptr),
              success);
    return value;
  }

  cublasStatus_t configure(cublasLtMatmulAlgo_t& algorithm,
                           cublasLtMatmulAlgoConfigAttributes_t which, int value) {
    return LT(MatmulAlgoConfigSetAttribute)(&algorithm, which, &value, sizeof value);
  }

  std::vector<cublasLtMatmulAlgo_t> algorithms_for(const LtTypes& of) {
    std::vector<int> ids(100);
    int count = 0;
    EXPECT_EQ(LT(MatmulAlgoGetIds)(lt_handle, of.compute, of.scale, of.a, of.b, of.c, of.d, 100,
                                   ids.data(), &count),
              success);
    std::vector<cublasLtMatmulAlgo_t> algorithms(static_cast<size_t>(count));
    for (size_t i = 0; i < algorithms.size(); ++i) {
      EXPECT_EQ(LT(MatmulAlgoInit)(lt_handle, of.compute, of.scale, of.a, of.b, of.c, of.d, ids[i],
                                   &algorithms[i]),
                success);
      EXPECT_EQ(setting(algorithms[i], CUBLASLT_ALGO_CONFIG_ID), ids[i]);
    }
    return algorithms;
  }

  const Problem deep{lt_types("f16"), 48, 32, 1024, epilogue_bit::bias};
  const Reference reference{deep, whose == Whose::nvidias};
};

TEST_P(Algorithms, AnAutotunerFindsSomeThatAreRight) {
  Uploaded run(whose, lt_handle, deep);
  std::set<int> working_splits;
  for (cublasLtMatmulAlgo_t algorithm : algorithms_for(deep.types)) {
    EXPECT_EQ(configure(algorithm, CUBLASLT_ALGO_CONFIG_TILE_ID,
                        capability(algorithm, CUBLASLT_ALGO_CAP_TILE_IDS)[0]),
              success);
    EXPECT_EQ(configure(algorithm, CUBLASLT_ALGO_CONFIG_STAGES_ID,
                        capability(algorithm, CUBLASLT_ALGO_CAP_STAGES_IDS)[0]),
              success);
    for (const int splits : {1, 5}) {
      if (splits > 1 && capability(algorithm, CUBLASLT_ALGO_CAP_SPLITK_SUPPORT)[0] == 0) continue;
      configure(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, splits);
      configure(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME,
                splits > 1 ? CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE : 0);
      cublasLtMatmulHeuristicResult_t result{};
      if (run.check(algorithm, result) != success || result.workspaceSize > run.workspace_bytes)
        continue;
      run.expect_right(reference, &algorithm);
      working_splits.insert(splits);
    }
  }
  EXPECT_EQ(working_splits.size(), is_cpu() ? 1U : 2U);
}

TEST_P(Algorithms, TypesThatAreNotComputedHaveNone) {
  const LtTypes& types = deep.types;
  int id = 0;
  int count = 0;
  EXPECT_EQ(LT(MatmulAlgoGetIds)(lt_handle, types.compute, types.scale, CUDA_R_64F, CUDA_R_64F,
                                 types.c, types.d, 1, &id, &count),
            unsupported);
  if (whose == Whose::nvidias) return;
  cublasLtMatmulAlgo_t algorithm{};
  EXPECT_EQ(LT(MatmulAlgoInit)(lt_handle, types.compute, types.scale, types.a, types.b, types.c,
                               types.d, -1, &algorithm),
            unsupported);
}

TEST_P(Algorithms, ThePreferenceLimitsThem) {
  Uploaded run(whose, lt_handle, deep);
  EXPECT_EQ(run.search(0), invalid);
  run.prefer(of_preference::reduction_scheme_mask, 0);
  ASSERT_EQ(run.search(50), success);
  for (const auto& result : run.found)
    EXPECT_EQ(setting(result.algo, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME), 0);

  run.prefer(of_preference::reduction_scheme_mask, CUBLASLT_REDUCTION_SCHEME_MASK);
  run.prefer(of_preference::workspace_bytes, size_t{0});
  ASSERT_EQ(run.search(50), success);
  for (const auto& result : run.found) EXPECT_EQ(result.workspaceSize, 0U);

  const Problem single(lt_types("tf32"), 64, 64, 64);
  Uploaded exact(whose, lt_handle, single);
  exact.prefer(of_preference::implementation_mask, ~CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK);
  ASSERT_EQ(exact.search(), success);
  EXPECT_EQ(capability<uint64_t>(exact.found[0].algo, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS)[0] &
                CUBLASLT_NUMERICAL_IMPL_FLAGS_OP_TYPE_MASK,
            CUBLASLT_NUMERICAL_IMPL_FLAGS_FMA);
  exact.prefer(of_preference::implementation_mask, uint64_t{0});
  EXPECT_EQ(exact.search(), unsupported);
}

TEST_P(Algorithms, OneThatWasNeverMadeIsRejected) {
  Uploaded run(whose, lt_handle, deep);
  const Contents before = run.download();
  cublasLtMatmulAlgo_t junk{};
  cublasLtMatmulHeuristicResult_t result{};
  for (const int byte : {0, 0x5a}) {
    std::memset(&junk, byte, sizeof junk);
    EXPECT_EQ(run.check(junk, result), invalid);
    EXPECT_EQ(run.multiply(&junk), unsupported);
  }
  EXPECT_TRUE(run.download() == before);
}

class OurAlgorithms : public Algorithms {};

TEST_P(OurAlgorithms, OneForAnotherProductOrWithAnyDamageIsReplannedOrRejected) {
  const Problem other(lt_types("f64"), 16, 16, 16);
  const Problem small(lt_types("bf16"), 24, 20, 40, epilogue_bit::gelu | epilogue_bit::bias);
  Uploaded source(whose, lt_handle, other);
  Uploaded run(whose, lt_handle, small, 0);
  const Reference right(small, false);
  ASSERT_EQ(source.search(), success);
  run.expect_right(right, &source.found[0].algo);
  ASSERT_EQ(run.search(), success);
  for (size_t bit = 0; bit < 8 * sizeof(cublasLtMatmulAlgo_t); bit += 3) {
    cublasLtMatmulAlgo_t damaged = run.found[0].algo;
    damaged.data[bit / 64] ^= uint64_t{1} << bit % 64;
    if (run.multiply(&damaged) != unsupported) run.expect_right(right, &damaged);
  }
}

TEST_P(OurAlgorithms, ACublasHandleServesAndAProductCanBeCaptured) {
  const Problem problem(
      lt_types("f32"), 40, 70, 600,
      epilogue_bit::gelu_gradient | epilogue_bit::aux | epilogue_bit::bias_gradient);
  Uploaded run(whose, reinterpret_cast<cublasLtHandle_t>(handle), problem, 0);
  run.set(of_operation::sm_count_target, 3);
  const Reference right(problem, false);
  if (is_cpu()) return run.expect_right(right);
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = captured(stream, [&] { EXPECT_EQ(run.multiply(nullptr, stream), success); });
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
  EXPECT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
  EXPECT_EQ(right.first_fault_in(run.download()), "");
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

TEST_P(OurAlgorithms, AnEmptyProductHasGradientsOf0) {
  const Problem problem(
      lt_types("f32"), 16, 0, 16,
      epilogue_bit::relu_gradient | epilogue_bit::aux | epilogue_bit::bias_gradient);
  Uploaded run(whose, lt_handle, problem);
  ASSERT_EQ(run.search(), success);
  run.expect_right(Reference(problem, false), &run.found[0].algo);
}

ON_EITHER_LT(Algorithms);
INSTANTIATE_TEST_SUITE_P(Ours, OurAlgorithms, testing::Values(Whose::ours));

}  // namespace
}  // namespace cublas_lazy::test
