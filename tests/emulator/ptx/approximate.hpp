// The host twin of src/backends/gpu/device/ptx/approximate.hpp.
#pragma once

namespace cublas_lazy::builtin::ptx {

inline float ex2(float exponent) { return __builtin_exp2f(exponent); }
inline float rcp(float number) { return 1 / number; }

}  // namespace cublas_lazy::builtin::ptx
