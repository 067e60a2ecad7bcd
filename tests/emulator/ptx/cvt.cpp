#include "tests/emulator/ptx/cvt.hpp"

#include <cuda_fp16.h>

#include <cmath>
#include <cstring>

namespace cublas_lazy::builtin::ptx {

float f16_to_f32(unsigned short bits) { return __half2float(__half_raw{bits}); }

unsigned short f32_to_f16(float number) { return __half_raw(__float2half_rn(number)).x; }

unsigned f32_to_tf32(float number) {
  unsigned bits = 0;
  std::memcpy(&bits, &number, sizeof bits);
  return (std::isnan(number) ? 0x7fffffff : bits + 0x1000) & ~0x1fffU;
}

}  // namespace cublas_lazy::builtin::ptx
