// The host twin of src/backends/gpu/device/ptx/cvt.hpp.
#pragma once

namespace cublas_lazy::builtin::ptx {

float f16_to_f32(unsigned short bits);
unsigned short f32_to_f16(float number);

// So that the kernels' own rounding, for older cards, is what runs.
constexpr bool has_f32_to_bf16 = false;
unsigned short f32_to_bf16(float number);

}  // namespace cublas_lazy::builtin::ptx
