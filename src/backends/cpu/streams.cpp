// Streams and events. All work is done when its call returns, so every order holds by itself.
#include <chrono>

#include "src/backends/cpu/cpu.hpp"
#include "src/core/handle_registry.hpp"

namespace cublas_lazy::cpu {
namespace {

using Clock = std::chrono::steady_clock;

struct Stream {
  unsigned flags = cudaStreamDefault;
};

struct Event {
  unsigned flags = cudaEventDefault;
  std::optional<Clock::time_point> recorded_at;
};

HandleRegistry<cudaStream_t, Stream> streams(
    "cpu streams", cudaErrorInvalidResourceHandle,
    "the stream is destroyed, or was made by another library");
HandleRegistry<cudaEvent_t, Event> events(
    "cpu events", cudaErrorInvalidResourceHandle,
    "the event is null, destroyed, or was made by another library");

Stream state_of(cudaStream_t stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): NVIDIA's macros.
  const bool is_default =
      stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
  return is_default ? Stream{} : streams.get(stream);
}

/// Any further argument is a priority, and there is only one.
template <class... Priority>
cudaError_t create_stream_with_flags(cudaStream_t* stream, unsigned flags,
                                     Priority... /*priority*/) {
  require_output(stream);
  require(flags <= cudaStreamNonBlocking, cudaErrorInvalidValue, "the flags are not known");
  return give(stream, streams.create({flags}));
}

cudaError_t create_stream(cudaStream_t* stream) {
  return create_stream_with_flags(stream, cudaStreamDefault);
}

cudaError_t destroy_stream(cudaStream_t stream) {
  streams.destroy(stream);
  return cudaSuccess;
}

cudaError_t wait_for_stream(cudaStream_t stream) {
  check_stream(stream);
  return cudaSuccess;
}

cudaError_t stream_flags(cudaStream_t stream, unsigned* flags) {
  return give(flags, state_of(stream).flags);
}

cudaError_t stream_priority(cudaStream_t stream, int* priority) {
  check_stream(stream);
  return give(priority, 0);
}

cudaError_t priority_range(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = 0;
  return cudaSuccess;
}

cudaError_t capture_status(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  check_stream(stream);
  return give(status, cudaStreamCaptureStatusNone);
}

cudaError_t add_callback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                         unsigned flags) {
  check_stream(stream);
  require(callback != nullptr && flags == 0, cudaErrorInvalidValue,
          "the callback is null, or the flags are not 0");
  callback(stream, cudaSuccess, data);
  return cudaSuccess;
}

cudaError_t launch_host_function(cudaStream_t stream, cudaHostFn_t callback, void* data) {
  check_stream(stream);
  require(callback != nullptr, cudaErrorInvalidValue, "the function is null");
  callback(data);
  return cudaSuccess;
}

cudaError_t create_event_with_flags(cudaEvent_t* event, unsigned flags) {
  constexpr unsigned known = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
  require_output(event);
  require((flags & ~known) == 0, cudaErrorInvalidValue, "the flags are not known");
  return give(event, events.create({flags, std::nullopt}));
}

cudaError_t create_event(cudaEvent_t* event) {
  return create_event_with_flags(event, cudaEventDefault);
}

cudaError_t destroy_event(cudaEvent_t event) {
  events.destroy(event);
  return cudaSuccess;
}

/// Flags matter only under graph capture.
template <class... Flags>
cudaError_t record_event(cudaEvent_t event, cudaStream_t stream, Flags... /*flags*/) {
  check_stream(stream);
  events.update(event, [](Event& state) { state.recorded_at = Clock::now(); });
  return cudaSuccess;
}

cudaError_t wait_for_event(cudaEvent_t event) {
  events.get(event);
  return cudaSuccess;
}

cudaError_t make_stream_wait(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  check_stream(stream);
  return wait_for_event(event);
}

Clock::time_point time_of(cudaEvent_t event) {
  const Event state = events.get(event);
  if (!state.recorded_at || (state.flags & cudaEventDisableTiming) != 0) {
    reject(cudaErrorInvalidResourceHandle, "an event was not recorded, or has timing disabled");
  }
  return *state.recorded_at;
}

cudaError_t elapsed_time(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return give(milliseconds,
              std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count());
}

}  // namespace

void check_stream(cudaStream_t stream) { state_of(stream); }

void add_stream_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cudaStreamCreate, create_stream);
  CUBLAS_LAZY_ADD(table, cudaStreamCreateWithFlags, create_stream_with_flags);
  CUBLAS_LAZY_ADD(table, cudaStreamCreateWithPriority, create_stream_with_flags);
  CUBLAS_LAZY_ADD(table, cudaStreamDestroy, destroy_stream);
  CUBLAS_LAZY_ADD(table, cudaStreamSynchronize, wait_for_stream);
  CUBLAS_LAZY_ADD(table, cudaStreamQuery, wait_for_stream);
  CUBLAS_LAZY_ADD(table, cudaStreamWaitEvent, make_stream_wait);
  CUBLAS_LAZY_ADD(table, cudaStreamGetFlags, stream_flags);
  CUBLAS_LAZY_ADD(table, cudaStreamGetPriority, stream_priority);
  CUBLAS_LAZY_ADD(table, cudaDeviceGetStreamPriorityRange, priority_range);
  CUBLAS_LAZY_ADD(table, cudaStreamIsCapturing, capture_status);
  CUBLAS_LAZY_ADD(table, cudaStreamAddCallback, add_callback);
  CUBLAS_LAZY_ADD(table, cudaLaunchHostFunc, launch_host_function);

  CUBLAS_LAZY_ADD(table, cudaEventCreate, create_event);
  CUBLAS_LAZY_ADD(table, cudaEventCreateWithFlags, create_event_with_flags);
  CUBLAS_LAZY_ADD(table, cudaEventDestroy, destroy_event);
  CUBLAS_LAZY_ADD(table, cudaEventRecord, record_event);
#if CUBLAS_LAZY_RUNTIME_HEADERS >= 110100
  CUBLAS_LAZY_ADD(table, cudaEventRecordWithFlags, record_event);
#endif
  CUBLAS_LAZY_ADD(table, cudaEventSynchronize, wait_for_event);
  CUBLAS_LAZY_ADD(table, cudaEventQuery, wait_for_event);
  CUBLAS_LAZY_ADD(table, cudaEventElapsedTime, elapsed_time);
#if CUBLAS_LAZY_RUNTIME_HEADERS >= 120800 && CUBLAS_LAZY_RUNTIME_HEADERS < 130000
  CUBLAS_LAZY_ADD(table, cudaEventElapsedTime_v2, elapsed_time);
#endif
}

}  // namespace cublas_lazy::cpu
