// Streams and events. Work is done as it is queued, so there is never anything to wait for.
#include <chrono>
#include <optional>

#include "tests/emulator/driver/driver_api.hpp"

struct CUstream_st {
  unsigned flags;
};

struct CUevent_st {
  std::optional<std::chrono::steady_clock::time_point> recorded;
};

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  *stream = new CUstream_st{flags};
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  delete stream;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  *flags = stream->flags;
  return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream /*stream*/, CUstreamCaptureStatus* status) {
  *status = CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream /*stream*/, CUhostFn function, void* data) {
  function(data);
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream /*stream*/) { return CUDA_SUCCESS; }
CUresult cuStreamQuery(CUstream /*stream*/) { return CUDA_SUCCESS; }
CUresult cuStreamWaitEvent(CUstream /*stream*/, CUevent /*event*/, unsigned /*flags*/) {
  return CUDA_SUCCESS;
}
CUresult cuEventSynchronize(CUevent /*event*/) { return CUDA_SUCCESS; }

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  *event = new CUevent_st;
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  delete event;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream /*stream*/) {
  event->recorded = std::chrono::steady_clock::now();
  return CUDA_SUCCESS;
}

// Newer headers redirect the name to a later form.
#undef cuEventElapsedTime
extern "C" __attribute__((visibility("default"))) CUresult cuEventElapsedTime(float* milliseconds,
                                                                              CUevent start,
                                                                              CUevent end) {
  if (!start->recorded || !end->recorded) return CUDA_ERROR_INVALID_HANDLE;
  *milliseconds =
      std::chrono::duration<float, std::milli>(*end->recorded - *start->recorded).count();
  return CUDA_SUCCESS;
}
