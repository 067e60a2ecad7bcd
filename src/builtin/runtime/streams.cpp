// Streams and events, whose handles and flags are the driver's own.
#include "src/builtin/runtime/calls.hpp"

namespace cublas_lazy::builtin {
namespace {

FORWARD(create_stream, cuStreamCreate)
FORWARD(create_with_priority, cuStreamCreateWithPriority)
FORWARD(destroy_stream, cuStreamDestroy_v2)
FORWARD(wait_for_stream, cuStreamSynchronize)
FORWARD(query_stream, cuStreamQuery)
FORWARD(wait_in_stream, cuStreamWaitEvent)
FORWARD(stream_flags, cuStreamGetFlags)
FORWARD(stream_priority, cuStreamGetPriority)
FORWARD(add_callback, cuStreamAddCallback)
FORWARD(launch_host_function, cuLaunchHostFunc)
FORWARD(attach_memory, cuStreamAttachMemAsync)
FORWARD(create_event, cuEventCreate)
FORWARD(destroy_event, cuEventDestroy_v2)
FORWARD(record, cuEventRecord)
FORWARD(wait_for_event, cuEventSynchronize)
FORWARD(query_event, cuEventQuery)
FORWARD(elapsed_time, cuEventElapsedTime)

int create_plain_stream(cudaStream_t* stream) { return create_stream(stream, 0U); }

int create_plain_event(cudaEvent_t* event) { return create_event(event, 0U); }

}  // namespace

void add_stream_functions(FunctionTable& table) {
  ADD(cudaStreamCreate, create_plain_stream);
  ADD(cudaStreamCreateWithFlags, create_stream);
  ADD(cudaStreamCreateWithPriority, create_with_priority);
  ADD(cudaStreamDestroy, destroy_stream);
  ADD_WITH_TWIN(cudaStreamSynchronize, wait_for_stream);
  ADD_WITH_TWIN(cudaStreamQuery, query_stream);
  ADD_WITH_TWIN(cudaStreamWaitEvent, wait_in_stream);
  ADD_WITH_TWIN(cudaStreamGetFlags, stream_flags);
  ADD_WITH_TWIN(cudaStreamGetPriority, stream_priority);
  ADD_WITH_TWIN(cudaStreamAddCallback, add_callback);
  ADD_WITH_TWIN(cudaLaunchHostFunc, launch_host_function);
  ADD_WITH_TWIN(cudaStreamAttachMemAsync, attach_memory);
  ADD(cudaEventCreate, create_plain_event);
  ADD(cudaEventCreateWithFlags, create_event);
  ADD(cudaEventDestroy, destroy_event);
  ADD_WITH_TWIN(cudaEventRecord, record);
  ADD(cudaEventSynchronize, wait_for_event);
  ADD(cudaEventQuery, query_event);
  ADD(cudaEventElapsedTime, elapsed_time);
#if CUDART_VERSION >= 12080 && CUDART_VERSION < 13000
  ADD(cudaEventElapsedTime_v2, elapsed_time);
#endif
}

}  // namespace cublas_lazy::builtin
