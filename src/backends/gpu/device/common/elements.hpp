// The narrow element types, and conversions to and from the accumulators' types.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"
#include "src/backends/gpu/device/ptx/cvt.hpp"

namespace cublas_lazy::builtin {

struct Half {
  unsigned short bits;
};

struct Bfloat16 {
  unsigned short bits;
};

DEVICE float to_float(Half number) { return ptx::f16_to_f32(number.bits); }
DEVICE float to_float(Bfloat16 number) { return bit_cast<float>(unsigned{number.bits} << 16); }

/// To nearest, ties to even. Cards before 8.0 have no instruction for it.
DEVICE Bfloat16 to_bfloat16(float number) {
  if constexpr (ptx::has_f32_to_bf16) {
    return {ptx::f32_to_bf16(number)};
  } else {
    const auto bits = bit_cast<unsigned>(number);
    const unsigned rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    return {static_cast<unsigned short>(__builtin_isnan(number) != 0 ? 0x7fff : rounded)};
  }
}

template <class Accumulator>
DEVICE Accumulator to_accumulator(Accumulator number) {
  return number;
}
template <class Accumulator>
DEVICE Accumulator to_accumulator(Half number) {
  return to_float(number);
}
template <class Accumulator>
DEVICE Accumulator to_accumulator(Bfloat16 number) {
  return to_float(number);
}
template <class Accumulator>
DEVICE Accumulator to_accumulator(signed char number) {
  return static_cast<Accumulator>(static_cast<int>(number));
}
template <class Accumulator>
DEVICE Accumulator to_accumulator(Complex<signed char> number) {
  return {static_cast<float>(number.real), static_cast<float>(number.imaginary)};
}

template <class Accumulator>
DEVICE void store(Accumulator& place, Accumulator number) {
  place = number;
}
DEVICE void store(Half& place, float number) { place = {ptx::f32_to_f16(number)}; }
DEVICE void store(Bfloat16& place, float number) { place = to_bfloat16(number); }

/// Flips the sign bit with integer instructions, which leaves the f64 unit to the products.
DEVICE double negated_if(bool is_wanted, double number) {
  using Bits = unsigned long long;
  return bit_cast<double>(bit_cast<Bits>(number) ^ Bits{is_wanted} << 63);
}

DEVICE float negated_if(bool is_wanted, float number) {
  return bit_cast<float>(bit_cast<unsigned>(number) ^ unsigned{is_wanted} << 31);
}

}  // namespace cublas_lazy::builtin
