#include "tools/bench/stream_timer.hpp"

#include <cublas_lazy/cublas_lazy.h>

#include <algorithm>
#include <stdexcept>

namespace cublas_lazy::bench {
namespace {

constexpr size_t flush_bytes = size_t{160} << 20;
constexpr size_t copied_bytes = size_t{512} << 20;

}  // namespace

StreamTimer::StreamTimer() {
  cublas_lazy_set("BACKEND", "builtin");
  constexpr size_t bytes = workspace_bytes + 2 * copied_bytes;
  if (cudaMalloc(reinterpret_cast<void**>(&memory_), bytes) != cudaSuccess ||
      cublasCreate(&handle_) != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("the builtin backend does not start");
  cudaMemset(memory_, 1, bytes);
  cudaStreamCreate(&stream_);
  for (cudaEvent_t& event : events_) cudaEventCreate(&event);
  cublasSetStream(handle_, stream_);
  cublasSetPointerMode(handle_, CUBLAS_POINTER_MODE_DEVICE);
}

StreamTimer::~StreamTimer() {
  cublasDestroy(handle_);
  for (cudaEvent_t event : events_) cudaEventDestroy(event);
  cudaStreamDestroy(stream_);
  cudaFree(memory_);
}

StreamTimer::Graph StreamTimer::capture(const Work& work) const {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed);
  const bool is_queued = work();
  if (cudaStreamEndCapture(stream_, &graph) != cudaSuccess) return nullptr;
  cudaGraphExec_t executable = nullptr;
  if (is_queued) cudaGraphInstantiateWithFlags(&executable, graph, 0);
  cudaGraphDestroy(graph);
  if (executable == nullptr) return nullptr;
  cudaGraphUpload(executable, stream_);
  return {executable, cudaGraphExecDestroy};
}

double StreamTimer::time_after_flush(const Work& work, bool is_host_ahead) const {
  // Reading leaves no dirty lines, which the timed work would have to write back.
  auto* numbers = reinterpret_cast<float*>(memory_ + workspace_bytes);
  cublasSasum(handle_, flush_bytes / sizeof(float), numbers + 4, 1, numbers);
  if (!is_host_ahead) cudaStreamSynchronize(stream_);
  cudaEventRecord(events_[0], stream_);
  const bool is_queued = work();
  cudaEventRecord(events_[1], stream_);
  float milliseconds = 0;
  const bool is_done = is_queued && cudaEventSynchronize(events_[1]) == cudaSuccess &&
                       cudaEventElapsedTime(&milliseconds, events_[0], events_[1]) == cudaSuccess;
  return is_done ? milliseconds * 1e3 : -1;
}

double StreamTimer::replay(const Graph& graph) const {
  return time_after_flush(
      [&] { return graph && cudaGraphLaunch(graph.get(), stream_) == cudaSuccess; }, true);
}

double StreamTimer::time(const Work& work) const { return time_after_flush(work, false); }

double StreamTimer::copy_rate() const {
  char* from = memory_ + workspace_bytes;
  const auto copy = [&] {
    return cudaMemcpyAsync(from + copied_bytes, from, copied_bytes, cudaMemcpyDeviceToDevice,
                           stream_) == cudaSuccess;
  };
  double best = 0;
  for (int round = 0; round < 5; ++round)
    best = std::max(best, 2.0 * copied_bytes / time_after_flush(copy, true));
  return best;
}

}  // namespace cublas_lazy::bench
