// Hopper's clusters of blocks, and its barriers in shared memory.
#pragma once

#include "src/backends/gpu/device/ptx/thread.hpp"

namespace cublas_lazy::builtin::ptx {

DEVICE int rank_in_cluster() {
  int rank = 0;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

/// It orders no memory but initialised barriers, which saves a fence through the whole GPU.
DEVICE void arrive_in_cluster() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }
DEVICE void wait_for_cluster() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

/// One warpgroup waits until another has come to a certain place, and that one goes on.
DEVICE void let_other_warpgroup_go() { asm volatile("bar.arrive 1, 256;" ::: "memory"); }
DEVICE void wait_for_other_warpgroup() { asm volatile("bar.sync 1, 256;" ::: "memory"); }

/// Counts arrivals and bytes, in phases that alternate.
struct Mbarrier {
  DEVICE void init(int arrivals) const {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
  }

  DEVICE void arrive_expecting(int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
                 : "memory");
  }

  /// At the same address in any block of the cluster.
  DEVICE void arrive_in(int rank) const {
    asm volatile(
        "{.reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1;"
        "mbarrier.arrive.shared::cluster.b64 _, [twin];}" ::"r"(address),
        "r"(rank)
        : "memory");
  }

  /// Until the phase of this parity is complete.
  DEVICE void wait(int parity) const {
    asm volatile(
        "{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" ::
            "r"(address),
        "r"(parity)
        : "memory");
  }

  SharedAddress address;
};

/// Makes initialised barriers visible to the cluster.
DEVICE void fence_mbarrier_init() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

}  // namespace cublas_lazy::builtin::ptx
