// What the Hopper kernels' warps do on their own.
#pragma once

#include "src/backends/gpu/device/ptx/lanes.hpp"

namespace cublas_lazy::builtin::ptx {

/// Through a shuffle, so that the compiler knows it to be the same in the whole warp.
DEVICE int uniform_warp_index() {
  int warp = thread_index() / 32;
  asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(warp));
  return warp;
}

/// The four warps of a warpgroup must all call these.
template <int registers>
DEVICE void raise_register_limit() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(registers));
}

template <int registers>
DEVICE void lower_register_limit() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(registers));
}

DEVICE void stmatrix_x4(SharedAddress to, unsigned m0, unsigned m1, unsigned m2, unsigned m3) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(to), "r"(m0),
               "r"(m1), "r"(m2), "r"(m3)
               : "memory");
}

DEVICE void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace cublas_lazy::builtin::ptx
