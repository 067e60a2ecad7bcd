// Calls whose arguments changed must mean the same to the runtime of every release.
#include "src/core/signatures.hpp"
#include "tests/bridge/fake_runtime.hpp"
#include "tests/bridge/this_major.hpp"

namespace cublas_lazy {
extern "C" signature_cudaMemPrefetchAsync_ptsz cudaMemPrefetchAsync_ptsz;
}

namespace cublas_lazy::test {
namespace {

using Signatures = FakeRuntime;

template <class Handle>
Handle handle(intptr_t number) {
  return reinterpret_cast<Handle>(number);  // NOLINT(performance-no-int-to-ptr)
}

auto* const graph = handle<cudaGraph_t>(5);
auto* const stream = handle<cudaStream_t>(6);
auto* const first = handle<GraphNode>(21);
auto* const second = handle<GraphNode>(22);
auto* const some_memory = handle<void*>(4096);

TEST_F(Signatures, GraphEdges) {
  ASSERT_EQ(cudaGraphAddDependencies(graph, &first, &second, NO_EDGE_DATA 1), cudaSuccess);
  EXPECT_EQ(fake->last_call, "edges 5 21 22 1 0");
  GraphNode from = nullptr;
  GraphNode to = nullptr;
  size_t count = 1;
  ASSERT_EQ(cudaGraphGetEdges(graph, &from, &to, NO_EDGE_DATA & count), cudaSuccess);
  EXPECT_EQ(std::tuple(from, to, count), std::tuple(first, second, 1U));
}

#if CUDART_VERSION >= 12030
#if CUDART_VERSION < 13000
#define cudaGraphAddDependencies cudaGraphAddDependencies_v2
#define cudaGraphGetEdges cudaGraphGetEdges_v2
#define cudaMemAdvise_with_location cudaMemAdvise_v2
#else
#define cudaMemAdvise_with_location cudaMemAdvise
#endif

TEST_F(Signatures, EdgeDataIsPassedOrRefusedAndNeverDropped) {
  cudaGraphEdgeData data[2] = {};
  ASSERT_EQ(cudaGraphAddDependencies(graph, &first, &second, data, 1), cudaSuccess);
  data[0].type = data[1].type = cudaGraphDependencyTypeProgrammatic;
  const cudaError_t error = cudaGraphAddDependencies(graph, &first, &second, data, 1);
  EXPECT_EQ(error, release >= 1203 ? cudaSuccess : cudaErrorNotSupported);
  EXPECT_EQ(fake->last_call, release >= 1203 ? "edges 5 21 22 1 1" : "edges 5 21 22 1 0");

  GraphNode from = nullptr;
  GraphNode to = nullptr;
  size_t count = 1;
  ASSERT_EQ(cudaGraphGetEdges(graph, &from, &to, data, &count), cudaSuccess);
  EXPECT_EQ(data[0].type, cudaGraphDependencyTypeDefault);
  EXPECT_EQ(data[1].type, cudaGraphDependencyTypeProgrammatic) << "it lies past the count";
}

TEST_F(Signatures, ANumaNodeIsPassedOrRefused) {
  cudaMemLocation node{};
  node.type = cudaMemLocationTypeHostNuma;
  const cudaError_t error =
      cudaMemAdvise_with_location(some_memory, 8, cudaMemAdviseSetPreferredLocation, node);
  EXPECT_EQ(error, release >= 1202 ? cudaSuccess : cudaErrorNotSupported);
  EXPECT_EQ(cudaGetLastError(), error);
  EXPECT_EQ(fake->last_call, release >= 1202 ? "advise 4096 8 3 103" : "");
}
#endif

TEST_F(Signatures, InstantiatingAndUpdating) {
  cudaGraphExec_t made = nullptr;
  ASSERT_EQ(instantiate(&made, graph), cudaSuccess);
  EXPECT_EQ(fake->last_call, "instantiate 5 0");
  const Update outcome = update(made, graph);
  EXPECT_EQ(fake->last_call, "update 9 5");
  EXPECT_EQ(
      std::tuple(outcome.error, outcome.result, outcome.error_node),
      std::tuple(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdateErrorTopologyChanged, first));

  EXPECT_EQ(cudaGraphInstantiateWithFlags(&made, graph, 0), cudaSuccess);
  EXPECT_EQ(cudaGraphInstantiateWithFlags(&made, graph, 1),
            release >= 1104 ? cudaSuccess : cudaErrorNotSupported);
  EXPECT_EQ(fake->last_call, release >= 1104 ? "instantiate 5 1" : "instantiate 5 0");
}

TEST_F(Signatures, CaptureInfo) {
  Capture brief;
  ASSERT_EQ(brief.ask_id(stream), cudaSuccess);
  EXPECT_EQ(std::tuple(brief.status, brief.id, fake->last_call),
            std::tuple(cudaStreamCaptureStatusActive, 77U, "capture 6"));
  Capture full;
  if (release < 1103) {
    EXPECT_EQ(full.ask_all(stream), cudaErrorNotSupported);
    EXPECT_EQ(full.id, 0U);
    return;
  }
  ASSERT_EQ(full.ask_all(stream), cudaSuccess);
  ASSERT_EQ(full.leaf_count, 2U);
  EXPECT_EQ(std::tuple(full.graph, full.leaves[1]), std::tuple(graph, second));
}

TEST_F(Signatures, AdviceAndPrefetching) {
  for (const int device : {3, cudaCpuDeviceId}) {
    ASSERT_EQ(cudaMemAdvise(some_memory, 8, cudaMemAdviseSetAccessedBy, location_of(device)),
              cudaSuccess);
    EXPECT_EQ(fake->last_call, "advise 4096 8 5 " + std::to_string(device));
    ASSERT_EQ(prefetch(some_memory, 8, device, stream), cudaSuccess);
    EXPECT_EQ(fake->last_call, "prefetch 4096 8 " + std::to_string(device) + " 6");
  }
}

TEST_F(Signatures, ATwinsNullStreamIsThePerThreadOne) {
  if (cublas_lazy_function_service("cudaMemPrefetchAsync_ptsz") == CUBLAS_LAZY_SERVICE_NATIVE) {
    GTEST_SKIP() << "the runtime's own twin is called";
  }
#if CUDART_VERSION >= 13000
  ASSERT_EQ(cudaMemPrefetchAsync_ptsz(some_memory, 8, location_of(3), 0, nullptr), cudaSuccess);
#else
  ASSERT_EQ(cudaMemPrefetchAsync_ptsz(some_memory, 8, 3, nullptr), cudaSuccess);
#endif
  EXPECT_EQ(fake->last_call, "prefetch 4096 8 3 2");
}

TEST_F(Signatures, FreeingInStreamOrderWaitsForTheStream) {
  if (release >= 1102) GTEST_SKIP() << "this runtime frees in stream order by itself";
  void* block = nullptr;
  ASSERT_EQ(cudaMallocAsync(&block, 16, stream), cudaSuccess);
  ASSERT_NE(block, nullptr);
  ASSERT_EQ(cudaFreeAsync(block, stream), cudaSuccess);
  EXPECT_EQ(fake->last_call, "wait 6, free");
}

}  // namespace
}  // namespace cublas_lazy::test
