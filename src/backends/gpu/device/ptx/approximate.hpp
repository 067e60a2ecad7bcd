// The special function unit's approximations, which are good to about the last two bits.
#pragma once

#include "src/backends/gpu/device/ptx/thread.hpp"

namespace cublas_lazy::builtin::ptx {

DEVICE float ex2(float exponent) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(exponent));
  return exponent;
}

DEVICE float rcp(float number) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(number));
  return number;
}

}  // namespace cublas_lazy::builtin::ptx
