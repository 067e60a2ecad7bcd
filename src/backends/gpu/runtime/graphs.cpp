// Capturing a stream into a graph, and running and updating one.
#include "src/backends/gpu/runtime/pass_on.hpp"

namespace cublas_lazy::builtin {
namespace {

using Node = cudaGraphNode_t;

[[maybe_unused]] int instantiate(cudaGraphExec_t* made, cudaGraph_t graph,
                                 unsigned long long flags) {
  if (flags == 0)
    return in_context<driver::cuGraphInstantiate>(made, graph, nullptr, nullptr, size_t{0});
  enter_context();
  return driver::newer::cuGraphInstantiateWithFlags(made, graph, flags);
}

[[maybe_unused]] int capture_info(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                  unsigned long long* id, cudaGraph_t* graph,
                                  const Node** dependencies, size_t* count) {
  if (graph == nullptr && dependencies == nullptr && count == nullptr)
    return in_context<driver::cuStreamGetCaptureInfo>(stream, status, id);
  enter_context();
  return driver::newer::cuStreamGetCaptureInfo_v2(stream, status, id, graph, dependencies, count);
}

#if CUDART_VERSION >= 13000
int capture_info_with_data(cudaStream_t stream, cudaStreamCaptureStatus* status,
                           unsigned long long* id, cudaGraph_t* graph, const Node** dependencies,
                           const cudaGraphEdgeData** data, size_t* count) {
  if (data == nullptr) return capture_info(stream, status, id, graph, dependencies, count);
  enter_context();
  return driver::newer::cuStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, data,
                                                  count);
}
#endif

#if CUDART_VERSION >= 12000
int update_graph(cudaGraphExec_t target, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  cudaGraphExecUpdateResultInfo unwanted{};
  if (info == nullptr) info = &unwanted;
  enter_context();
  if (driver::newer::cuGraphExecUpdate_v2.address() != nullptr)
    return pass_on(driver::newer::cuGraphExecUpdate_v2, target, graph, info);
  *info = {cudaGraphExecUpdateError, nullptr, nullptr};
  return pass_on(driver::newer::cuGraphExecUpdate, target, graph, &info->errorNode, &info->result);
}
#endif

}  // namespace

void add_graph_functions(FunctionTable& table) {
  ADD_WITH_TWIN(cudaStreamBeginCapture, in_context<driver::cuStreamBeginCapture_v2>);
  ADD_WITH_TWIN(cudaStreamEndCapture, in_context<driver::cuStreamEndCapture>);
  ADD_WITH_TWIN(cudaStreamIsCapturing, in_context<driver::cuStreamIsCapturing>);
  ADD(cudaThreadExchangeStreamCaptureMode, in_context<driver::cuThreadExchangeStreamCaptureMode>);
  ADD_WITH_TWIN(cudaGraphLaunch, in_context<driver::cuGraphLaunch>);
  ADD(cudaGraphGetNodes, in_context<driver::cuGraphGetNodes>);
  ADD(cudaGraphDestroy, in_context<driver::cuGraphDestroy>);
  ADD(cudaGraphExecDestroy, in_context<driver::cuGraphExecDestroy>);
#if CUDART_VERSION >= 12000
  ADD(cudaGraphInstantiate, instantiate);
  ADD(cudaGraphExecUpdate, update_graph);
#else
  ADD(cudaGraphExecUpdate, PassedOn<Context::current, driver::newer::cuGraphExecUpdate>::call);
  ADD(cudaGraphInstantiate, in_context<driver::cuGraphInstantiate>);
  ADD_WITH_TWIN(cudaStreamGetCaptureInfo, in_context<driver::cuStreamGetCaptureInfo>);
#endif
#if CUDART_VERSION >= 11050
  ADD(cudaGraphInstantiateWithFlags, instantiate);
#endif
#if CUDART_VERSION >= 13000
  ADD_WITH_TWIN(cudaStreamGetCaptureInfo, capture_info_with_data);
#elif CUDART_VERSION >= 11030
  ADD_WITH_TWIN(cudaStreamGetCaptureInfo_v2, capture_info);
#endif
}

}  // namespace cublas_lazy::builtin
