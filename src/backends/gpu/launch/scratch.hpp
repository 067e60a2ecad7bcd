// Device memory for the time of one call. Every routine gets it here.
#pragma once

#include "loader/os/threads.hpp"
#include "src/backends/gpu/launch/context.hpp"
#include "src/blas/ops/operands.hpp"
#include "src/blas/ops/queue.hpp"

namespace cublas_lazy::builtin {

/// The most that all calls together hold on a device.
Index scratch_limit(int device);

/// While a context has a handle, a call can get this much even if the GPU is full.
constexpr Index scratch_reserve_bytes = 64 << 10;

/// The memory is the call's until the stream has done what was queued while this lived. In a
/// capture it is the graph's, until that and every graph made from it are gone.
class Scratch {
 public:
  /// From the queue's workspace if that is large enough, else from blocks of our own.
  Scratch(const Generation& generation, const blas::Queue& queue, Index bytes);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// Null if none was to be had.
  char* data() const { return static_cast<char*>(data_); }

  struct Block;

 private:
  void* data_ = nullptr;
  cudaStream_t stream_;
  Block* block_ = nullptr;
  std::unique_lock<os::Mutex> workspace_lock_;
};

/// For a new handle.
void keep_scratch_reserve(const Generation& generation);

/// For a destroyed one: waits for its context, and frees what no call or graph holds, there and in
/// the current context.
void release_scratch(uint64_t generation_id);

}  // namespace cublas_lazy::builtin
