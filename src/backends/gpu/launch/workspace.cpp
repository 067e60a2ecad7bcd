#include "src/backends/gpu/launch/workspace.hpp"

#include <map>

#include "loader/os/published.hpp"
#include "src/backends/gpu/launch/context.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"

namespace cublas_lazy::builtin {
namespace {

struct Pools {
  std::mutex mutex;
  std::map<int, driver::CUmemoryPool>
      by_device;  ///< A pool outlives a reset of its device's context.
  /// Threads that share a handle's workspace would otherwise interleave their launches.
  std::mutex callers_workspace;
};

Published<Pools> published_pools;

driver::CUmemoryPool pool_for(Pools& pools, int device) {
  const std::lock_guard lock(pools.mutex);
  if (const auto found = pools.by_device.find(device); found != pools.by_device.end())
    return found->second;
  driver::CUmemPoolProps properties{};
  properties.allocType = driver::CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {driver::CU_MEM_LOCATION_TYPE_DEVICE, device};
  driver::CUmemoryPool pool = nullptr;
  if (driver::newer::cuMemPoolCreate(&pool, &properties) != 0) return nullptr;
  // By default a pool empties at each synchronisation, and refilling it takes milliseconds.
  Index kept = own_workspace_limit(device);
  driver::newer::cuMemPoolSetAttribute(pool, driver::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
  return pools.by_device[device] = pool;
}

}  // namespace

Index own_workspace_limit(int device) {
  size_t total = 0;
  if (device_attribute(driver::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, device) != 1) return 0;
  return driver::cuDeviceTotalMem_v2(&total, device) == 0 ? static_cast<Index>(total / 32) : 0;
}

CallWorkspace::CallWorkspace(const blas::HandleState& state, int device, Index bytes)
    : stream_(state.stream) {
  if (bytes == 0) return;
  Pools& pools = published_pools.get_or_make([] { return std::make_unique<Pools>(); });
  if (state.workspace) {
    callers_workspace_lock_ = std::unique_lock(pools.callers_workspace);
    data_ = state.workspace->data;
    return;
  }
  const OutsideCapture outside;
  driver::CUmemoryPool pool = pool_for(pools, device);
  if (pool == nullptr || driver::newer::cuMemAllocFromPoolAsync(&data_, static_cast<size_t>(bytes),
                                                                pool, stream_) != 0)
    data_ = nullptr;
}

CallWorkspace::~CallWorkspace() {
  if (data_ == nullptr || callers_workspace_lock_) return;
  const OutsideCapture outside;
  driver::newer::cuMemFreeAsync(data_, stream_);
}

void trim_workspaces() {
  Pools* pools = published_pools.get();
  if (pools == nullptr) return;
  const OutsideCapture outside;
  const std::lock_guard lock(pools->mutex);
  for (const auto& entry : pools->by_device)
    driver::newer::cuMemPoolTrimTo(entry.second, size_t{0});
}

}  // namespace cublas_lazy::builtin
