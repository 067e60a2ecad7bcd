// What the kernels need of CUDA. NVIDIA's headers would tie them to a toolkit's version of PTX.
#pragma once

#include "src/builtin/device/arguments.hpp"

#define DEVICE __attribute__((device, always_inline)) inline
#define SHARED __attribute__((shared))

/// Each module has one kernel, which the command that compiles it names.
#define KERNEL(threads, blocks_on_a_processor) \
  extern "C" __attribute__((global, launch_bounds(threads, blocks_on_a_processor))) void NAME

namespace cublas_lazy::builtin {

DEVICE int thread_index() { return __nvvm_read_ptx_sreg_tid_x(); }
DEVICE Index block_index() { return __nvvm_read_ptx_sreg_ctaid_x(); }
DEVICE Index block_count() { return __nvvm_read_ptx_sreg_nctaid_x(); }
DEVICE void wait_for_block() { __syncthreads(); }

template <class Value>
DEVICE Value lesser(Value a, Value b) {
  return b < a ? b : a;
}

template <class To, class From>
DEVICE To same_bits(From from) {
  return __builtin_bit_cast(To, from);
}

/// Tells the compiler that a pointer is to global memory, and not possibly to shared.
template <class Value>
DEVICE Value* in_global_memory(Value* pointer) {
  using Global = __attribute__((address_space(1))) Value*;
  return (Value*)(Global)(unsigned long long)pointer;  // NOLINT(performance-no-int-to-ptr)
}

template <int bytes>
DEVICE bool is_aligned(const void* pointer, Index pitch_in_bytes) {
  return ((reinterpret_cast<Index>(pointer) | pitch_in_bytes) & (bytes - 1)) == 0;
}

struct Half {
  unsigned short bits;
};

struct BrainFloat {
  unsigned short bits;
};

DEVICE float to_float(Half number) {
  float result = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(number.bits));
  return result;
}

DEVICE float to_float(BrainFloat number) { return same_bits<float>(unsigned{number.bits} << 16); }

DEVICE Half to_half(float number) {
  Half result{};
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(number));
  return result;
}

/// To nearest, ties to even. Cards before 8.0 have no instruction for it.
DEVICE BrainFloat to_brain_float(float number) {
  const auto bits = same_bits<unsigned>(number);
  const unsigned rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  return {static_cast<unsigned short>(__builtin_isnan(number) != 0 ? 0x7fff : rounded)};
}

}  // namespace cublas_lazy::builtin
