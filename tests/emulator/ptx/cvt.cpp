#include "tests/emulator/ptx/cvt.hpp"

#include <cuda_fp16.h>

namespace cublas_lazy::builtin::ptx {

float f16_to_f32(unsigned short bits) { return __half2float(__half_raw{bits}); }

unsigned short f32_to_f16(float number) { return __half_raw(__float2half_rn(number)).x; }

}  // namespace cublas_lazy::builtin::ptx
