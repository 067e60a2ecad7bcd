// Conversions between floating-point formats. Narrow numbers are given as their bits.
#pragma once

#include "src/backends/gpu/device/ptx/thread.hpp"

namespace cublas_lazy::builtin::ptx {

DEVICE float f16_to_f32(unsigned short bits) {
  float result = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(bits));
  return result;
}

DEVICE unsigned short f32_to_f16(float number) {
  unsigned short bits = 0;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(number));
  return bits;
}

constexpr bool has_f32_to_bf16 = CAPABILITY >= 80;

DEVICE unsigned short f32_to_bf16(float number) {
  unsigned short bits = 0;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(number));
  return bits;
}

constexpr bool has_f32_to_16_bit_pairs = CAPABILITY >= 80;
constexpr bool has_f32_to_fp8_pairs = CAPABILITY >= 90;

DEVICE unsigned short f32_to_e4m3x2(float low, float high) {
  unsigned short both = 0;
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %2, %1;" : "=h"(both) : "f"(low), "f"(high));
  return both;
}

DEVICE unsigned short f32_to_e5m2x2(float low, float high) {
  unsigned short both = 0;
  asm("cvt.rn.satfinite.e5m2x2.f32 %0, %2, %1;" : "=h"(both) : "f"(low), "f"(high));
  return both;
}

DEVICE unsigned f32_to_f16x2(float low, float high) {
  unsigned both = 0;
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high));
  return both;
}

DEVICE unsigned f32_to_bf16x2(float low, float high) {
  unsigned both = 0;
  asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high));
  return both;
}

}  // namespace cublas_lazy::builtin::ptx
