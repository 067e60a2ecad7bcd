// What the bridge and the builtin backend ask the driver about streams and their capture.
#pragma once

#include "src/core/driver_api.hpp"

namespace cublas_lazy {

/// Lets this thread allocate and load code while some stream is being captured.
class OutsideCapture {
 public:
  OutsideCapture() { driver::cuThreadExchangeStreamCaptureMode(&mode_); }
  ~OutsideCapture() { driver::cuThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// While it lives, the context that a stream belongs to is current.
class StreamContext {
 public:
  explicit StreamContext(cudaStream_t stream);
  ~StreamContext();
  StreamContext(const StreamContext&) = delete;
  StreamContext& operator=(const StreamContext&) = delete;

 private:
  bool was_pushed_ = false;
};

bool is_capturing(cudaStream_t stream);

}  // namespace cublas_lazy
