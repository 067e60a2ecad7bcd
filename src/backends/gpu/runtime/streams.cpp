// Streams and events, whose handles and flags are the driver's own.
#include "src/backends/gpu/runtime/calls.hpp"

namespace cublas_lazy::builtin {
namespace {

int create_plain_stream(cudaStream_t* stream) {
  return in_context<driver::cuStreamCreate>(stream, 0U);
}

int create_plain_event(cudaEvent_t* event) { return in_context<driver::cuEventCreate>(event, 0U); }

int elapsed_time(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  require_output(milliseconds);
  return in_context<driver::cuEventElapsedTime>(milliseconds, start, end);
}

}  // namespace

void add_stream_functions(FunctionTable& table) {
  ADD(cudaStreamCreate, create_plain_stream);
  ADD(cudaStreamCreateWithFlags, in_context<driver::cuStreamCreate>);
  ADD(cudaStreamCreateWithPriority, in_context<driver::cuStreamCreateWithPriority>);
  ADD(cudaStreamDestroy, in_context<driver::cuStreamDestroy_v2>);
  ADD_WITH_TWIN(cudaStreamSynchronize, in_context<driver::cuStreamSynchronize>);
  ADD_WITH_TWIN(cudaStreamQuery, in_context<driver::cuStreamQuery>);
  ADD_WITH_TWIN(cudaStreamWaitEvent, in_context<driver::cuStreamWaitEvent>);
  ADD_WITH_TWIN(cudaStreamGetFlags, in_context<driver::cuStreamGetFlags>);
  ADD_WITH_TWIN(cudaStreamGetPriority, in_context<driver::cuStreamGetPriority>);
  ADD_WITH_TWIN(cudaStreamAddCallback, in_context<driver::cuStreamAddCallback>);
  ADD_WITH_TWIN(cudaLaunchHostFunc, in_context<driver::cuLaunchHostFunc>);
  ADD_WITH_TWIN(cudaStreamAttachMemAsync, in_context<driver::cuStreamAttachMemAsync>);
  ADD(cudaEventCreate, create_plain_event);
  ADD(cudaEventCreateWithFlags, in_context<driver::cuEventCreate>);
  ADD(cudaEventDestroy, in_context<driver::cuEventDestroy_v2>);
  ADD_WITH_TWIN(cudaEventRecord, in_context<driver::cuEventRecord>);
  ADD(cudaEventSynchronize, in_context<driver::cuEventSynchronize>);
  ADD(cudaEventQuery, in_context<driver::cuEventQuery>);
  ADD(cudaEventElapsedTime, elapsed_time);
#if CUDART_VERSION >= 12080 && CUDART_VERSION < 13000
  ADD(cudaEventElapsedTime_v2, elapsed_time);
#endif
}

}  // namespace cublas_lazy::builtin
