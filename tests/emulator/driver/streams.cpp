// Streams and events.
#include <chrono>

#include "tests/emulator/driver/queue.hpp"

using namespace cublas_lazy::emulator;

struct CUevent_st {
  using Time = std::chrono::steady_clock::time_point;

  Ticket ticket;
  std::shared_ptr<Time> time;
};

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  *stream = make_stream(flags);
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  retire_stream(stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  *flags = flags_of(stream);
  return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  enqueue(stream, [=] { function(data); });
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  wait_for_device();
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) { return wait_for(stream); }
CUresult cuStreamQuery(CUstream stream) { return wait_for(stream); }

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
  if (capture_of(stream) != nullptr && event->ticket) return CUDA_ERROR_STREAM_CAPTURE_ISOLATION;
  enqueue(stream, {}, event->ticket);
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  wait_for(event->ticket);
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) { return query(event->ticket); }

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  *event = new CUevent_st;
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  delete event;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  event->time = std::make_shared<CUevent_st::Time>();
  event->ticket =
      enqueue(stream, [time = event->time] { *time = std::chrono::steady_clock::now(); });
  return CUDA_SUCCESS;
}

#undef cuEventElapsedTime
EXPORTED cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  if (!start->time || !end->time) return CUDA_ERROR_INVALID_HANDLE;
  if (query(start->ticket) != CUDA_SUCCESS || query(end->ticket) != CUDA_SUCCESS)
    return CUDA_ERROR_NOT_READY;
  *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  return CUDA_SUCCESS;
}
