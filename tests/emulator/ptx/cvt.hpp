// The host twin of src/backends/gpu/device/ptx/cvt.hpp.
#pragma once

namespace cublas_lazy::builtin::ptx {

float f16_to_f32(unsigned short bits);
unsigned short f32_to_f16(float number);

// So that the kernels' own rounding, for older cards, is what runs.
constexpr bool has_f32_to_bf16 = false;
constexpr bool has_f32_to_16_bit_pairs = false;
constexpr bool has_f32_to_fp8_pairs = false;
unsigned short f32_to_bf16(float number);
unsigned f32_to_f16x2(float low, float high);
unsigned f32_to_bf16x2(float low, float high);
unsigned short f32_to_e4m3x2(float low, float high);
unsigned short f32_to_e5m2x2(float low, float high);

}  // namespace cublas_lazy::builtin::ptx
