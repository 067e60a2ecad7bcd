// Hopper's Tensor Memory Accelerator (TMA), which copies boxes of a tensor in the background.
#pragma once

#include "src/backends/gpu/device/ptx/mbarrier.hpp"
#include "src/backends/gpu/launch/arguments.hpp"

namespace cublas_lazy::builtin::ptx {

#define QUOTE(text) #text
#define QUOTED(text) QUOTE(text)

/// The kernel's argument where the launch put it, as __grid_constant__ gives it. TMA must read the
/// tensor maps there, and the compiler would copy them.
DEVICE const WarpgroupArguments* tensor_maps() {
  const WarpgroupArguments* address = nullptr;
  asm("mov.b64 %0, " QUOTED(KERNEL_NAME) "_param_0; cvta.param.u64 %0, %0;" : "=l"(address));
  return address;
}

/// Makes this thread's writes to shared memory visible to TMA.
DEVICE void fence_async_proxy() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

DEVICE void prefetch_tensor_map(const TensorMap* map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory");
}

/// Where a box starts in a batch of stored matrices.
struct Coordinates {
  int row;
  int column;
  int batch;
};

/// With `is_for_pair`, it goes to both blocks of the cluster. Past an edge a box is zero.
DEVICE void tma_load(SharedAddress to, const TensorMap* map, Coordinates start, Mbarrier barrier,
                     bool is_for_pair) {
#define LOAD_BOX(option, mask)                                                             \
  asm volatile(                                                                            \
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" option \
      " [%0], [%1, {%2, %3, %4}], [%5]" mask ";" ::"r"(to),                                \
      "l"(map), "r"(start.row), "r"(start.column), "r"(start.batch), "r"(barrier.address), \
      "h"(short{3})                                                                        \
      : "memory")
  // NOLINTNEXTLINE(bugprone-branch-clone): it cannot compare assembly.
  if (is_for_pair) {
    LOAD_BOX(".multicast::cluster", ", %6");
  } else {
    LOAD_BOX("", "");
  }
#undef LOAD_BOX
}

/// What lies past an edge is left out.
DEVICE void tma_store(const TensorMap* map, Coordinates start, SharedAddress from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
      "cp.async.bulk.commit_group;" ::"l"(map),
      "r"(start.row), "r"(start.column), "r"(start.batch), "r"(from)
      : "memory");
}

/// Until all but the last of this thread's stores have read their shared memory.
template <int stores_left>
DEVICE void tma_store_wait() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(stores_left) : "memory");
}

}  // namespace cublas_lazy::builtin::ptx
