// Which context a call works in. As with NVIDIA's runtime it is the thread's current one, or else
// the primary context of device 0, so other CUDA code in the process shares it.
#pragma once

#include <cstdint>

namespace cublas_lazy::builtin {

/// The driver's handle for a device's number. Throws a DriverError if there is no such device.
int device_handle(int ordinal);

/// Starts it if need be.
void* primary_context(int device);

/// The number of the current context's device; 0 if there is no context. Makes none.
int current_device();

void use_device(int ordinal);

/// Makes sure that a live context is current, and gives it.
void* enter_context();

/// Destroys all that lives in the current device's primary context.
void reset_device();

/// One life of a context. A reset, by whoever in the process, ends it and starts another under
/// the same handle, in which our modules and memory are gone.
struct Life {
  uint64_t id;
  void* context;
  int device;
};

/// Enters the context too.
Life current_life();

/// While it lives, a life's context is current, if that life has not ended.
class Revisit {
 public:
  explicit Revisit(const Life& life) noexcept;
  ~Revisit();
  Revisit(const Revisit&) = delete;
  Revisit& operator=(const Revisit&) = delete;

  explicit operator bool() const { return is_alive_; }

 private:
  bool is_alive_;
};

}  // namespace cublas_lazy::builtin
