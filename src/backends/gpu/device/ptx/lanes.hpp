// What the lanes of a warp do together. All 32 must take part.
#pragma once

#include "src/backends/gpu/device/ptx/thread.hpp"

namespace cublas_lazy::builtin::ptx {

DEVICE void sync_warp() { asm volatile("bar.warp.sync -1;" ::: "memory"); }

/// The value of a lane, which is counted within this one's group of `width`.
template <int width>
DEVICE unsigned shuffle(unsigned value, int lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, %2, -1;"
               : "+r"(value)
               : "r"(lane), "n"((32 - width) << 8 | 31));
  return value;
}

/// The value of the lane whose number differs in these bits.
DEVICE unsigned shuffle_xor(unsigned value, int bits) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(bits));
  return value;
}

/// Through a shuffle, so that the compiler knows it to be the same in the whole warp.
DEVICE int uniform_warp_index() {
  int warp = thread_index() / 32;
  asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(warp));
  return warp;
}

}  // namespace cublas_lazy::builtin::ptx
