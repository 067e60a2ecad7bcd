#include "src/builtin/context.hpp"

#include <map>
#include <mutex>

#include "loader/published.hpp"
#include "src/builtin/driver.hpp"

namespace cublas_lazy::builtin {
namespace {

/// Old drivers do not number their contexts, but they do number allocations, and never twice. So a
/// life lasts as long as a small allocation that was made in it.
struct Marked {
  Life life;
  void* marker;
};

struct Contexts {
  std::mutex mutex;
  std::map<void*, Marked> lives;
  std::map<int, void*> retained;
};

Published<Contexts> published;

Contexts& contexts() {
  return published.get_or_make([] { return std::make_unique<Contexts>(); });
}

uint64_t allocation_number(void* memory) {
  constexpr int buffer_id = 7;
  uint64_t number = 0;
  return DRIVER(cuPointerGetAttribute, &number, buffer_id, memory) == 0 ? number + 1 : 0;
}

void* enter_primary(int device) {
  void* context = primary_context(device);
  check(DRIVER(cuCtxSetCurrent, context), "the context could not be made current");
  return context;
}

}  // namespace

int device_handle(int ordinal) {
  int device = 0;
  check(DRIVER(cuInit, 0U), "the driver does not start");
  check(DRIVER(cuDeviceGet, &device, ordinal), "no device has this number");
  return device;
}

void* primary_context(int device) {
  Contexts& all = contexts();
  unsigned flags = 0;
  int is_active = 0;
  if (DRIVER(cuDevicePrimaryCtxGetState, device, &flags, &is_active) == 0 && is_active != 0) {
    const std::lock_guard lock(all.mutex);
    if (void* known = all.retained[device]) return known;
  }
  // It is never released, since memory and modules in it may be in use until the process ends.
  void* context = nullptr;
  const OutsideCapture outside;
  check(DRIVER(cuDevicePrimaryCtxRetain, &context, device), "the driver gave no context");
  const std::lock_guard lock(all.mutex);
  return all.retained[device] = context;
}

int current_device() {
  // The driver's handles are the devices' numbers.
  int device = 0;
  return DRIVER(cuCtxGetDevice, &device) == 0 ? device : 0;
}

void use_device(int ordinal) { enter_primary(device_handle(ordinal)); }

void* enter_context() {
  void* context = nullptr;
  unsigned version = 0;
  // A primary context stays current after a reset, and has to be started again.
  const bool is_alive = DRIVER(cuCtxGetCurrent, &context) == 0 && context != nullptr &&
                        DRIVER(cuCtxGetApiVersion, context, &version) == 0;
  return is_alive ? context : enter_primary(device_handle(current_device()));
}

void reset_device() {
  check(DRIVER(cuDevicePrimaryCtxReset, device_handle(current_device())), "the reset failed");
}

Life current_life() {
  void* context = enter_context();
  Contexts& all = contexts();
  const std::lock_guard lock(all.mutex);
  Marked& known = all.lives[context];
  if (known.life.id == 0 || allocation_number(known.marker) != known.life.id) {
    const OutsideCapture outside;
    known.life.id = 0;
    check(DRIVER(cuMemAlloc_v2, &known.marker, size_t{1}), "the GPU cannot be used");
    known.life = {allocation_number(known.marker), context, current_device()};
  }
  return known.life;
}

Revisit::Revisit(const Life& life) noexcept {
  Contexts& all = *published.get();
  const std::lock_guard lock(all.mutex);
  is_alive_ = allocation_number(all.lives.find(life.context)->second.marker) == life.id &&
              DRIVER(cuCtxPushCurrent_v2, life.context) == 0;
}

Revisit::~Revisit() {
  void* context = nullptr;
  if (is_alive_) DRIVER(cuCtxPopCurrent_v2, &context);
}

}  // namespace cublas_lazy::builtin
