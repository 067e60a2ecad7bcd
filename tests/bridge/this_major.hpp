// The calls whose arguments differ between majors, spelled for the headers of this build.
#pragma once

#include <cuda_runtime_api.h>

namespace cublas_lazy::test {

using GraphNode = cudaGraphNode_t;

#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,

inline cudaMemLocation location_of(int device) {
  cudaMemLocation location{};
  location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  location.id = device == cudaCpuDeviceId ? 0 : device;
  return location;
}

inline cudaError_t prefetch(const void* memory, size_t size, int device, cudaStream_t stream) {
  return cudaMemPrefetchAsync(memory, size, location_of(device), 0, stream);
}
#else
#define NO_EDGE_DATA

inline int location_of(int device) { return device; }

inline cudaError_t prefetch(const void* memory, size_t size, int device, cudaStream_t stream) {
  return cudaMemPrefetchAsync(memory, size, device, stream);
}
#endif

struct Capture {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  cudaGraph_t graph = nullptr;
  const GraphNode* leaves = nullptr;
  size_t leaf_count = 0;

  cudaError_t ask_id(cudaStream_t stream) { return cudaStreamGetCaptureInfo(stream, &status, &id); }

  cudaError_t ask_all(cudaStream_t stream) {
#if CUDART_VERSION >= 13000
    return cudaStreamGetCaptureInfo(stream, &status, &id, &graph, &leaves, nullptr, &leaf_count);
#else
    return cudaStreamGetCaptureInfo_v2(stream, &status, &id, &graph, &leaves, &leaf_count);
#endif
  }
};

inline cudaError_t instantiate(cudaGraphExec_t* made, cudaGraph_t graph) {
#if CUDART_VERSION >= 12000
  return cudaGraphInstantiate(made, graph, 0);
#else
  GraphNode error_node = nullptr;
  char log[64];
  return cudaGraphInstantiate(made, graph, &error_node, log, sizeof log);
#endif
}

struct Update {
  cudaError_t error;
  cudaGraphExecUpdateResult result;
  GraphNode error_node;
};

inline Update update(cudaGraphExec_t target, cudaGraph_t graph) {
#if CUDART_VERSION >= 12000
  cudaGraphExecUpdateResultInfo info{};
  const cudaError_t error = cudaGraphExecUpdate(target, graph, &info);
  return {error, info.result, info.errorNode};
#else
  Update outcome{};
  outcome.error = cudaGraphExecUpdate(target, graph, &outcome.error_node, &outcome.result);
  return outcome;
#endif
}

}  // namespace cublas_lazy::test
