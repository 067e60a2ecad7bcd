// Asking about a stream's capture, in any of three forms, and setting its dependencies.
#include "src/bridge/bridge.hpp"
#include "src/bridge/runtime/newer_form.hpp"

namespace cublas_lazy::bridge {
namespace {

using Node = cudaGraphNode_t;
using Status = cudaStreamCaptureStatus;

/// Stands for the data of up to this many ordinary edges. Never written.
constexpr size_t most_ordinary_edges = 16384;
alignas(edge_data_size) char ordinary_edges[most_ordinary_edges * edge_data_size];

template <class Value>
void give(Value* output, Value value) {
  if (output != nullptr) *output = value;
}

template <class EdgeData>
cudaError_t capture_info(cudaStream_t stream, Status* status, unsigned long long* id,
                         cudaGraph_t* graph, const Node** dependencies, const EdgeData** data,
                         size_t* count) {
  constexpr Names names{"cudaStreamGetCaptureInfo", "cudaStreamGetCaptureInfo_v3"};
  if (const char* name = names.newer_form()) {
    return call_runtime(name, stream, status, id, graph, dependencies, data, count);
  }
  require_output(status);
  require(data == nullptr || dependencies != nullptr, cudaErrorInvalidValue,
          "edge data needs the nodes too");
  Status its_status = cudaStreamCaptureStatusNone;
  unsigned long long its_id = 0;
  cudaGraph_t its_graph = nullptr;
  const Node* nodes = nullptr;
  size_t node_count = 0;
  const bool knows_graph = has_native("cudaStreamGetCaptureInfo_v2");
  const cudaError_t error = knows_graph
                                ? call_runtime("cudaStreamGetCaptureInfo_v2", stream, &its_status,
                                               &its_id, &its_graph, &nodes, &node_count)
                                : call_runtime(names.plain, stream, &its_status, &its_id);
  if (error != cudaSuccess) return error;

  const bool wants_graph = graph != nullptr || dependencies != nullptr || count != nullptr;
  if (wants_graph && !knows_graph && its_status == cudaStreamCaptureStatusActive) {
    unsupported(Component::runtime, "a capture's graph and dependencies need CUDA 11.3 or newer");
  }
  if (data != nullptr && node_count > most_ordinary_edges) {
    unsupported(Component::runtime, "the data of so many edges needs CUDA 12.3 or newer");
  }
  *status = its_status;
  give(id, its_id);
  give(graph, its_graph);
  give(dependencies, nodes);
  give(data, reinterpret_cast<const EdgeData*>(ordinary_edges));
  give(count, node_count);
  return cudaSuccess;
}

template <class EdgeData>
cudaError_t set_dependencies(cudaStream_t stream, Node* nodes, const EdgeData* data, size_t count,
                             unsigned flags) {
  constexpr Names names{"cudaStreamUpdateCaptureDependencies",
                        "cudaStreamUpdateCaptureDependencies_v2"};
  if (const char* name = names.newer_form())
    return call_runtime(name, stream, nodes, data, count, flags);
  require_ordinary_edges(data, count);
  return call_runtime(names.plain, stream, nodes, count, flags);
}

[[maybe_unused]] cudaError_t capture_id(cudaStream_t stream, Status* status,
                                        unsigned long long* id) {
  return capture_info<void>(stream, status, id, nullptr, nullptr, nullptr, nullptr);
}

[[maybe_unused]] cudaError_t capture_info_without_data(cudaStream_t stream, Status* status,
                                                       unsigned long long* id, cudaGraph_t* graph,
                                                       const Node** dependencies, size_t* count) {
  return capture_info<void>(stream, status, id, graph, dependencies, nullptr, count);
}

[[maybe_unused]] cudaError_t set_dependencies_without_data(cudaStream_t stream, Node* nodes,
                                                           size_t count, unsigned flags) {
  return set_dependencies<void>(stream, nodes, nullptr, count, flags);
}

}  // namespace

void add_capture_functions(Implementations& all) {
#if CUDART_VERSION >= 13000
  CUBLAS_LAZY_ADD_WITH_TWIN(all.adapters, cudaStreamGetCaptureInfo, capture_info);
  CUBLAS_LAZY_ADD_WITH_TWIN(all.adapters, cudaStreamUpdateCaptureDependencies, set_dependencies);
#else
#if CUDART_VERSION < 12000
  CUBLAS_LAZY_ADD_WITH_TWIN(all.adapters, cudaStreamGetCaptureInfo, capture_id);
#endif
#if CUDART_VERSION >= 11030
  CUBLAS_LAZY_ADD_WITH_TWIN(all.fallbacks, cudaStreamGetCaptureInfo_v2, capture_info_without_data);
  CUBLAS_LAZY_ADD_WITH_TWIN(all.adapters, cudaStreamUpdateCaptureDependencies,
                            set_dependencies_without_data);
#endif
#if CUDART_VERSION >= 12030
  CUBLAS_LAZY_ADD_WITH_TWIN(all.fallbacks, cudaStreamGetCaptureInfo_v3, capture_info);
  CUBLAS_LAZY_ADD_WITH_TWIN(all.fallbacks, cudaStreamUpdateCaptureDependencies_v2,
                            set_dependencies);
#endif
#endif
}

}  // namespace cublas_lazy::bridge
