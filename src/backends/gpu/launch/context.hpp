// Which context a call works in. As with NVIDIA's runtime it is the thread's current one, or else
// the primary context of the default device, so other CUDA code in the process shares it.
#pragma once

#include <cstdint>

#include "src/core/driver_api.hpp"

namespace cublas_lazy::builtin {

void start_driver();

/// The driver's handle for a device's number. Throws a DriverError if there is no such device.
int device_handle(int ordinal);

/// 0 if the driver does not know it.
int device_attribute(driver::CUdevice_attribute attribute, int device);

/// Starts it if need be.
driver::CUcontext primary_context(int device);

/// The number of the current context's device; without a context, the default one. Makes none.
int current_device();

void use_device(int ordinal);

/// For as long as this thread has no context. It is 0 at first.
void set_default_device(int ordinal);

/// Makes sure that a live context is current, and gives it.
driver::CUcontext enter_context();

/// Gives the driver's status. Null frees nothing, but as with NVIDIA's runtime a capture forbids
/// it.
int free_memory(void* memory);

/// Destroys all that lives in the current device's primary context.
void reset_device();

/// A context between two resets. Any code in the process can call cudaDeviceReset, after which the
/// handle is the same but our modules and memory are gone.
struct Generation {
  uint64_t id;
  driver::CUcontext context;
  int device;
};

/// Enters the context too.
Generation current_generation();

/// Makes a device current for a scope. If it is already, the program's own context stays.
class ScopedDevice {
 public:
  explicit ScopedDevice(int ordinal);
  ~ScopedDevice();
  ScopedDevice(const ScopedDevice&) = delete;
  ScopedDevice& operator=(const ScopedDevice&) = delete;

 private:
  bool was_pushed_;
};

/// Makes a generation's context current for a scope. False if it has been reset since.
class ScopedContext {
 public:
  explicit ScopedContext(const Generation& generation);
  ~ScopedContext();
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;

  explicit operator bool() const { return is_alive_; }

 private:
  bool is_alive_;
};

}  // namespace cublas_lazy::builtin
