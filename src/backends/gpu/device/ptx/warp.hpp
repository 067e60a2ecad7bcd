// What the Hopper kernels' warps do on their own.
#pragma once

#include "src/backends/gpu/device/ptx/lanes.hpp"

namespace cublas_lazy::builtin::ptx {

/// True in one lane, always the same. Behind it the compiler knows that a thread is alone, and
/// gives TMA its operands without a loop over the lanes.
DEVICE bool is_elected() {
  int elected = 0;
  asm volatile("{.reg .pred p; elect.sync _|p, -1; selp.b32 %0, 1, 0, p;}" : "=r"(elected));
  return elected != 0;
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

// What was written before a release is visible after the acquire that reads it, in the whole GPU.
DEVICE void store_release(unsigned long long* place, unsigned long long value) {
  asm volatile("st.release.gpu.u64 [%0], %1;" ::"l"(place), "l"(value) : "memory");
}

/// The whole warp waits until it finds that value.
DEVICE void acquire_when(const unsigned long long* place, unsigned long long value) {
  asm volatile(
      "{.reg .pred p; .reg .b64 found; again: ld.acquire.gpu.u64 found, [%0];"
      "setp.ne.u64 p, found, %1; vote.sync.any.pred p, p, -1; @p bra.uni again;}" ::"l"(place),
      "l"(value)
      : "memory");
}

}  // namespace cublas_lazy::builtin::ptx
