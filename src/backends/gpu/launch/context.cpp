#include "src/backends/gpu/launch/context.hpp"

#include <map>

#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"

namespace cublas_lazy::builtin {
namespace {

/// Old drivers have no cuCtxGetId, but every allocation has a unique buffer id. So a generation is
/// identified by a one-byte allocation, which a reset destroys.
struct Marked {
  Generation generation;
  void* marker;
};

struct Contexts {
  os::Mutex mutex;
  std::map<driver::CUcontext, Marked> generations;
  std::map<int, driver::CUcontext> retained;
};

Shared<Contexts> shared_contexts("contexts");
Shared<os::ThreadValue> default_device("default device");

uint64_t allocation_number(void* memory) {
  uint64_t number = 0;
  return driver::cuPointerGetAttribute(&number, driver::CU_POINTER_ATTRIBUTE_BUFFER_ID, memory) == 0
             ? number + 1
             : 0;
}

driver::CUcontext enter_primary(int device) {
  driver::CUcontext context = primary_context(device);
  check(driver::cuCtxSetCurrent(context), "the context could not be made current");
  return context;
}

}  // namespace

void start_driver() { check(driver::cuInit(0U), "the driver does not start"); }

int device_handle(int ordinal) {
  int device = 0;
  start_driver();
  check(driver::cuDeviceGet(&device, ordinal), "no device has this number");
  return device;
}

int device_attribute(driver::CUdevice_attribute attribute, int device) {
  int value = 0;
  return driver::cuDeviceGetAttribute(&value, attribute, device) == 0 ? value : 0;
}

driver::CUcontext primary_context(int device) {
  Contexts& all = shared_contexts.get();
  unsigned flags = 0;
  int is_active = 0;
  if (driver::cuDevicePrimaryCtxGetState(device, &flags, &is_active) == 0 && is_active != 0) {
    const std::lock_guard lock(all.mutex);
    if (driver::CUcontext known = all.retained[device]) return known;
  }
  // It is never released, since memory and modules in it may be in use until the process ends.
  driver::CUcontext context = nullptr;
  const OutsideCapture outside;
  check(driver::cuDevicePrimaryCtxRetain(&context, device), "the driver gave no context");
  const std::lock_guard lock(all.mutex);
  return all.retained[device] = context;
}

int current_device() {
  // The driver's handles are the devices' numbers.
  int device = 0;
  const int status = driver::cuCtxGetDevice(&device);
  if (status == cudaErrorCudartUnloading) check(status, "no device is current");
  return status == 0 ? device : static_cast<int>(default_device.get().get());
}

void set_default_device(int ordinal) {
  default_device.get().set(static_cast<uintptr_t>(device_handle(ordinal)));
}

void use_device(int ordinal) { enter_primary(device_handle(ordinal)); }

driver::CUcontext enter_context() {
  driver::CUcontext context = nullptr;
  unsigned version = 0;
  // A primary context stays current after a reset, and has to be started again.
  const bool is_alive = driver::cuCtxGetCurrent(&context) == 0 && context != nullptr &&
                        driver::cuCtxGetApiVersion(context, &version) == 0;
  return is_alive ? context : enter_primary(device_handle(current_device()));
}

int free_memory(void* memory) {
  enter_context();
  const int status = driver::cuMemFree_v2(memory);
  return memory == nullptr && status == cudaErrorInvalidValue ? 0 : status;
}

void reset_device() {
  check(driver::cuDevicePrimaryCtxReset(device_handle(current_device())), "the reset failed");
}

Generation current_generation() {
  driver::CUcontext context = enter_context();
  Contexts& all = shared_contexts.get();
  const std::lock_guard lock(all.mutex);
  Marked& known = all.generations[context];
  if (known.generation.id == 0 || allocation_number(known.marker) != known.generation.id) {
    const OutsideCapture outside;
    known.generation.id = 0;
    check(driver::cuMemAlloc_v2(&known.marker, size_t{1}), "the GPU cannot be used");
    known.generation = {allocation_number(known.marker), context, current_device()};
  }
  return known.generation;
}

ScopedDevice::ScopedDevice(int ordinal) : was_pushed_(device_handle(ordinal) != current_device()) {
  if (was_pushed_) {
    check(driver::cuCtxPushCurrent_v2(primary_context(device_handle(ordinal))),
          "the context could not be made current");
  }
}

ScopedDevice::~ScopedDevice() {
  driver::CUcontext context = nullptr;
  if (was_pushed_) driver::cuCtxPopCurrent_v2(&context);
}

ScopedContext::ScopedContext(const Generation& generation) {
  Contexts& all = shared_contexts.get();
  const std::lock_guard lock(all.mutex);
  is_alive_ =
      allocation_number(all.generations.find(generation.context)->second.marker) == generation.id &&
      driver::cuCtxPushCurrent_v2(generation.context) == 0;
}

ScopedContext::~ScopedContext() {
  driver::CUcontext context = nullptr;
  if (is_alive_) driver::cuCtxPopCurrent_v2(&context);
}

}  // namespace cublas_lazy::builtin
