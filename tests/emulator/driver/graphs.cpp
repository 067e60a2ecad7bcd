// The capture of a single stream, and what a graph keeps alive.
#include <atomic>
#include <utility>

#include "tests/emulator/driver/queue.hpp"

using namespace cublas_lazy::emulator;

struct CUgraphExec_st {
  std::shared_ptr<CUgraph_st> graph;
};

struct CUuserObject_st {
  std::shared_ptr<void> reference;
};

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode /*mode*/) {
  static std::atomic<unsigned long long> captures{0};
  capture_of(stream) = new CUgraph_st{{}, {}, captures++};
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  *graph = std::exchange(capture_of(stream), nullptr);
  if (!(*graph)->is_invalidated) return CUDA_SUCCESS;
  delete std::exchange(*graph, nullptr);
  return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  CUgraph graph = capture_of(stream);
  *status = graph == nullptr        ? CU_STREAM_CAPTURE_STATUS_NONE
            : graph->is_invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                    : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  return CUDA_SUCCESS;
}

EXPORTED cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                   CUgraph* graph, const CUgraphNode** /*last*/,
                                   size_t* /*count*/) {
  if (setting("EMULATOR_CUDA", 13000) < 11030) return CUDA_ERROR_NOT_SUPPORTED;
  *graph = capture_of(stream);
  if (*graph != nullptr) *id = (*graph)->capture_id;
  return cuStreamIsCapturing(stream, status);
}

#undef cuGraphInstantiate
EXPORTED cuGraphInstantiate(CUgraphExec* runnable, CUgraph graph, CUgraphNode* /*faulty*/,
                            char* /*log*/, size_t /*size*/) {
  *runnable = new CUgraphExec_st{std::make_shared<CUgraph_st>(*graph)};
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec runnable, CUstream stream) {
  for (size_t node = 0; node < runnable->graph->nodes.size(); ++node)
    enqueue(stream, [graph = runnable->graph, node] { graph->nodes[node](); });
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
  delete graph;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec runnable) {
  delete runnable;
  return CUDA_SUCCESS;
}

// Each holder has one reference.

CUresult cuUserObjectCreate(CUuserObject* object, void* data, CUhostFn destroy, unsigned /*count*/,
                            unsigned /*flags*/) {
  *object = new CUuserObject_st{{data, destroy}};
  return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned /*count*/,
                                 unsigned /*flags*/) {
  graph->user_objects.push_back(object->reference);
  return CUDA_SUCCESS;
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned /*count*/) {
  delete object;
  return CUDA_SUCCESS;
}
