// Calls into the driver. cuda.h is not used, since it maps names to the newest forms of its
// release.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <string>

#include "src/errors.hpp"

namespace cublas_lazy::builtin {

/// Null if this driver lacks it.
void* driver_symbol(const char* name);

template <class... Arguments>
int call_cached(std::atomic<void*>& address, const char* name, Arguments... arguments) {
  void* function = address.load(std::memory_order_relaxed);
  if (function == nullptr) address = function = driver_symbol(name);
  if (function == nullptr) return cudaErrorNotSupported;
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

#define DRIVER_BY_NAME(name, ...)                                           \
  [&] {                                                                     \
    static std::atomic<void*> address{nullptr};                             \
    return ::cublas_lazy::builtin::call_cached(address, name, __VA_ARGS__); \
  }()

/// Gives the status, whose numbers are the runtime's too. The arguments must have the sizes of the
/// function's own; a device address may be passed as a pointer. Every driver from 10.1 has the
/// name.
#define DRIVER(name, ...) DRIVER_BY_NAME(#name, __VA_ARGS__)

/// For a call that an older driver lacks, which then gives "not supported".
#define NEWER_DRIVER(name, ...) DRIVER_BY_NAME(#name, __VA_ARGS__)

/// The driver's name and text for a status.
std::string describe_status(int status);

/// A driver's error, and the step that it stopped. The runtime and cuBLAS report it differently.
struct DriverError {
  int status;
  const char* what;
  std::string details;
};

inline void check(int status, const char* what) {
  if (status != 0) throw DriverError{status, what, describe_status(status)};
}

/// Lets this thread allocate and load code while some stream is being captured.
class OutsideCapture {
 public:
  OutsideCapture() { DRIVER(cuThreadExchangeStreamCaptureMode, &mode_); }
  ~OutsideCapture() { DRIVER(cuThreadExchangeStreamCaptureMode, &mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;

 private:
  int mode_ = cudaStreamCaptureModeRelaxed;
};

/// Compiles PTX if need be, in the current context. A failure carries the driver's log.
void* load_module(const void* image, const char* what);

/// From the driver, for the attributes that it shares with the runtime. 0 if it has none.
int device_attribute(int attribute, int device);

}  // namespace cublas_lazy::builtin
