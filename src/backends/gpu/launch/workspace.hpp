// Device memory for the time of one call: the caller's workspace, or else from a pool of our own.
#pragma once

#include <mutex>

#include "src/blas/ops/handle_state.hpp"
#include "src/blas/ops/problems.hpp"

namespace cublas_lazy::builtin {

/// The most that one call takes from the pool. 0 where the driver or the card has no pools.
Index own_workspace_limit(int device);

/// The memory is the call's until the stream has done what was queued while this lived.
class CallWorkspace {
 public:
  CallWorkspace(const blas::HandleState& state, int device, Index bytes);
  ~CallWorkspace();
  CallWorkspace(const CallWorkspace&) = delete;
  CallWorkspace& operator=(const CallWorkspace&) = delete;

  /// Null if none was to be had.
  char* data() const { return static_cast<char*>(data_); }

 private:
  void* data_ = nullptr;
  cudaStream_t stream_;
  std::unique_lock<std::mutex> callers_workspace_lock_;
};

/// Gives the pools' idle memory back to the devices.
void trim_workspaces();

}  // namespace cublas_lazy::builtin
