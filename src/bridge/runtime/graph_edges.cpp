// The calls on a graph's edges, with and without the edges' data.
#include <cstring>

#include "src/bridge/bridge.hpp"
#include "src/bridge/runtime/newer_form.hpp"

namespace cublas_lazy::bridge {
namespace {

using Node = cudaGraphNode_t;

constexpr Names adding{"cudaGraphAddDependencies", "cudaGraphAddDependencies_v2"};
constexpr Names removing{"cudaGraphRemoveDependencies", "cudaGraphRemoveDependencies_v2"};
constexpr Names edges{"cudaGraphGetEdges", "cudaGraphGetEdges_v2"};
constexpr Names dependencies{"cudaGraphNodeGetDependencies", "cudaGraphNodeGetDependencies_v2"};
constexpr Names dependents{"cudaGraphNodeGetDependentNodes", "cudaGraphNodeGetDependentNodes_v2"};

template <const Names& names, class EdgeData>
cudaError_t change(cudaGraph_t graph, const Node* from, const Node* to, const EdgeData* data,
                   size_t count) {
  if (const char* name = names.newer_form())
    return call_runtime(name, graph, from, to, data, count);
  require_ordinary_edges(data, count);
  return call_runtime(names.plain, graph, from, to, count);
}

/// `lists` are the arguments before the edge data. Without arrays of nodes the call only counts.
template <class... Lists>
cudaError_t query(const Names& names, void* data, size_t* count, bool has_nodes, Lists... lists) {
  if (const char* name = names.newer_form()) return call_runtime(name, lists..., data, count);
  require(data == nullptr || has_nodes, cudaErrorInvalidValue, "edge data needs the nodes too");
  const size_t room = count != nullptr && data != nullptr ? *count : 0;
  const cudaError_t error = call_runtime(names.plain, lists..., count);
  if (error == cudaSuccess && data != nullptr) std::memset(data, 0, room * edge_data_size);
  return error;
}

template <class EdgeData>
cudaError_t all_edges(cudaGraph_t graph, Node* from, Node* to, EdgeData* data, size_t* count) {
  return query(edges, data, count, from != nullptr && to != nullptr, graph, from, to);
}

template <const Names& names, class EdgeData>
cudaError_t neighbours(Node node, Node* found, EdgeData* data, size_t* count) {
  return query(names, data, count, found != nullptr, node, found);
}

#if CUDART_VERSION < 13000
template <const Names& names>
cudaError_t change_without_data(cudaGraph_t graph, const Node* from, const Node* to, size_t count) {
  return change<names, void>(graph, from, to, nullptr, count);
}

cudaError_t all_edges_without_data(cudaGraph_t graph, Node* from, Node* to, size_t* count) {
  return all_edges<void>(graph, from, to, nullptr, count);
}

template <const Names& names>
cudaError_t neighbours_without_data(Node node, Node* found, size_t* count) {
  return neighbours<names, void>(node, found, nullptr, count);
}
#endif

#if CUDART_VERSION >= 12020
template <class EdgeData>
cudaError_t add_node(Node* node, cudaGraph_t graph, const Node* after, const EdgeData* data,
                     size_t count, cudaGraphNodeParams* parameters) {
  constexpr Names names{"cudaGraphAddNode", "cudaGraphAddNode_v2"};
  if (const char* name = names.newer_form()) {
    return call_runtime(name, node, graph, after, data, count, parameters);
  }
  require_ordinary_edges(data, count);
  return call_runtime(names.plain, node, graph, after, count, parameters);
}

[[maybe_unused]] cudaError_t add_node_without_data(Node* node, cudaGraph_t graph, const Node* after,
                                                   size_t count, cudaGraphNodeParams* parameters) {
  return add_node<void>(node, graph, after, nullptr, count, parameters);
}
#endif

}  // namespace

void add_graph_edge_functions(Implementations& all) {
#if CUDART_VERSION >= 13000
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphAddDependencies, change<adding>);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphRemoveDependencies, change<removing>);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphGetEdges, all_edges);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphNodeGetDependencies, neighbours<dependencies>);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphNodeGetDependentNodes, neighbours<dependents>);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphAddNode, add_node);
#else
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphAddDependencies, change_without_data<adding>);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphRemoveDependencies, change_without_data<removing>);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphGetEdges, all_edges_without_data);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphNodeGetDependencies,
                  neighbours_without_data<dependencies>);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphNodeGetDependentNodes,
                  neighbours_without_data<dependents>);
#if CUDART_VERSION >= 12020
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphAddNode, add_node_without_data);
#endif
#if CUDART_VERSION >= 12030
  CUBLAS_LAZY_ADD(all.fallbacks, cudaGraphAddDependencies_v2, change<adding>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaGraphRemoveDependencies_v2, change<removing>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaGraphGetEdges_v2, all_edges);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaGraphNodeGetDependencies_v2, neighbours<dependencies>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaGraphNodeGetDependentNodes_v2, neighbours<dependents>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaGraphAddNode_v2, add_node);
#endif
#endif
}

}  // namespace cublas_lazy::bridge
