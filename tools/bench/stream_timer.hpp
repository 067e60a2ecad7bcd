// Times work on a stream of its own, whose operands come from memory and not from the cache.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <array>
#include <functional>
#include <memory>

namespace cublas_lazy::bench {

/// As much as NVIDIA advises for Hopper.
constexpr size_t workspace_bytes = size_t{32} << 20;

class StreamTimer {
 public:
  /// Starts the builtin backend. Throws if that fails.
  StreamTimer();
  ~StreamTimer();
  StreamTimer(const StreamTimer&) = delete;
  StreamTimer& operator=(const StreamTimer&) = delete;

  cudaStream_t stream() const { return stream_; }
  void* workspace() const { return memory_; }

  /// Gives whether all was queued.
  using Work = std::function<bool()>;
  using Graph = std::shared_ptr<std::remove_pointer_t<cudaGraphExec_t>>;

  /// Null if the work fails.
  Graph capture(const Work& work) const;

  /// Both give microseconds, or a negative number after a failure.
  double replay(const Graph& graph) const;
  double time(const Work& work) const;

  /// The bytes that a large copy reads and writes in a microsecond.
  double copy_rate() const;

 private:
  double time_after_flush(const Work& work, bool is_host_ahead) const;

  char* memory_ = nullptr;
  cudaStream_t stream_ = nullptr;
  cublasHandle_t handle_ = nullptr;
  std::array<cudaEvent_t, 2> events_{};
};

}  // namespace cublas_lazy::bench
