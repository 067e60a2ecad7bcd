// The calls whose arguments changed, in a fake runtime that is compiled with a release's own
// headers. Each notes what it was asked; handles are small numbers.
#include <cuda_runtime_api.h>

#include <sstream>

#include "tests/bridge/typed_runtime.hpp"

using cublas_lazy::test::cudaFakeState;
using Node = cudaGraphNode_t;

namespace {

template <class Value>
intptr_t number(Value value) {
  return (intptr_t)value;  // NOLINT(modernize-avoid-c-style-cast): a pointer or a number.
}

template <class Handle>
Handle handle(intptr_t value) {
  return reinterpret_cast<Handle>(value);  // NOLINT(performance-no-int-to-ptr)
}

template <class... Values>
cudaError_t note(const char* what, Values... values) {
  std::ostringstream text;
  text << what;
  ((text << ' ' << number(values)), ...);
  cudaFakeState()->last_call = text.str();
  return cudaSuccess;
}

cudaError_t capture(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                    cudaGraph_t* graph, const Node** nodes, size_t* count) {
  static const Node leaves[] = {handle<Node>(21), handle<Node>(22)};
  *status = cudaStreamCaptureStatusActive;
  if (id != nullptr) *id = 77;
  if (graph != nullptr) *graph = handle<cudaGraph_t>(5);
  if (nodes != nullptr) *nodes = leaves;
  if (count != nullptr) *count = 2;
  return note("capture", stream);
}

cudaError_t one_edge(Node* from, Node* to, size_t* count) {
  if (from != nullptr) *from = handle<Node>(21);
  if (to != nullptr) *to = handle<Node>(22);
  *count = 1;
  return cudaSuccess;
}

#if FAKE_VERSION >= 120300
intptr_t device_of(cudaMemLocation location) {
  return location.type == cudaMemLocationTypeDevice ? location.id
         : location.type == cudaMemLocationTypeHost ? cudaCpuDeviceId
                                                    : 100 + location.type;
}

intptr_t type_of(const cudaGraphEdgeData* data) { return data != nullptr ? data->type : 0; }
#endif

}  // namespace

#if FAKE_VERSION >= 130000
#define NEWER(name, suffix) name
#else
#define NEWER(name, suffix) name##suffix
#endif

extern "C" {

#if FAKE_VERSION < 130000
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const Node* from, const Node* to,
                                     size_t count) {
  return note("edges", graph, *from, *to, count, 0);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t /*graph*/, Node* from, Node* to, size_t* count) {
  return one_edge(from, to, count);
}

cudaError_t cudaMemAdvise(const void* memory, size_t size, cudaMemoryAdvise advice, int device) {
  return note("advise", memory, size, advice, device);
}

cudaError_t cudaMemPrefetchAsync(const void* memory, size_t size, int device, cudaStream_t stream) {
  return note("prefetch", memory, size, device, stream);
}
#endif

#if FAKE_VERSION >= 120300
cudaError_t NEWER(cudaGraphAddDependencies, _v2)(cudaGraph_t graph, const Node* from,
                                                 const Node* to, const cudaGraphEdgeData* data,
                                                 size_t count) {
  return note("edges", graph, *from, *to, count, type_of(data));
}

cudaError_t NEWER(cudaGraphGetEdges, _v2)(cudaGraph_t /*graph*/, Node* from, Node* to,
                                          cudaGraphEdgeData* data, size_t* count) {
  if (data != nullptr) *data = {};
  return one_edge(from, to, count);
}

cudaError_t NEWER(cudaMemAdvise, _v2)(const void* memory, size_t size, cudaMemoryAdvise advice,
                                      cudaMemLocation location) {
  return note("advise", memory, size, advice, device_of(location));
}

cudaError_t NEWER(cudaMemPrefetchAsync, _v2)(const void* memory, size_t size,
                                             cudaMemLocation location, unsigned flags,
                                             cudaStream_t stream) {
  return flags == 0 ? note("prefetch", memory, size, device_of(location), stream)
                    : cudaErrorInvalidValue;
}

cudaError_t NEWER(cudaStreamGetCaptureInfo,
                  _v3)(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                       cudaGraph_t* graph, const Node** nodes, const cudaGraphEdgeData** data,
                       size_t* count) {
  static const cudaGraphEdgeData ordinary[2] = {};
  if (data != nullptr) *data = ordinary;
  return capture(stream, status, id, graph, nodes, count);
}
#endif

#if FAKE_VERSION >= 110300 && FAKE_VERSION < 130000
cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                        unsigned long long* id, cudaGraph_t* graph,
                                        const Node** nodes, size_t* count) {
  return capture(stream, status, id, graph, nodes, count);
}
#endif

#if FAKE_VERSION < 120000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id) {
  return capture(stream, status, id, nullptr, nullptr, nullptr);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* made, cudaGraph_t graph, Node* error_node,
                                 char* log, size_t log_size) {
  *made = handle<cudaGraphExec_t>(9);
  if (error_node != nullptr) *error_node = nullptr;
  if (log_size > 0) *log = '\0';
  return note("instantiate", graph, 0);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t target, cudaGraph_t graph, Node* error_node,
                                cudaGraphExecUpdateResult* result) {
  *error_node = handle<Node>(21);
  *result = cudaGraphExecUpdateErrorTopologyChanged;
  note("update", target, graph);
  return cudaErrorGraphExecUpdateFailure;
}
#else
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* made, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(made, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* made, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  *parameters = {parameters->flags, parameters->uploadStream, nullptr, cudaGraphInstantiateSuccess};
  return cudaGraphInstantiateWithFlags(made, graph, parameters->flags);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t target, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  *info = {cudaGraphExecUpdateErrorTopologyChanged, handle<Node>(21), nullptr};
  note("update", target, graph);
  return cudaErrorGraphExecUpdateFailure;
}
#endif

#if FAKE_VERSION >= 110400
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* made, cudaGraph_t graph,
                                          unsigned long long flags) {
  *made = handle<cudaGraphExec_t>(9);
  return note("instantiate", graph, flags);
}
#endif

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return note("wait", stream); }

cudaError_t cudaFree(void* /*memory*/) {
  cudaFakeState()->last_call += ", free";
  return cudaSuccess;
}

}  // extern "C"
