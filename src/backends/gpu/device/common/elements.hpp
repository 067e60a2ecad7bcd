// The narrow element types, and conversions to and from the accumulators' types.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"
#include "src/backends/gpu/device/ptx/cvt.hpp"
#include "src/blas/ops/eight_bits.hpp"

namespace cublas_lazy::builtin {

struct Half {
  unsigned short bits;
};

struct Bfloat16 {
  unsigned short bits;
};

/// An input of e4m3 or e5m2. The specialisation says which.
struct Fp8 {
  unsigned char bits;
};

DEVICE float to_float(Fp8 number, bool is_e5m2) {
  return is_e5m2 ? E5m2{number.bits}.value() : E4m3{number.bits}.value();
}

DEVICE float to_float(Half number) { return ptx::f16_to_f32(number.bits); }
DEVICE float to_float(Bfloat16 number) { return bit_cast<float>(unsigned{number.bits} << 16); }

/// Exact, and by units that are many times faster than the one that converts.
DEVICE float to_float(signed char number) {
  constexpr float bias = 0x1.8p23F;
  return bit_cast<float>(bit_cast<int>(bias) + number) - bias;
}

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
  if constexpr (__is_same(Accumulator, float)) return to_float(number);
  return static_cast<Accumulator>(static_cast<int>(number));
}
template <class Accumulator>
DEVICE Accumulator to_accumulator(unsigned char number) {
  return number;
}
template <class Accumulator>
DEVICE Accumulator to_accumulator(int number) {
  return number;
}
template <class Accumulator, int mantissa_bits>
DEVICE Accumulator to_accumulator(Float8<mantissa_bits> number) {
  return number.value();
}
template <class Accumulator>
DEVICE Accumulator to_accumulator(Complex<signed char> number) {
  using Part = RealOf<Accumulator>;
  return {to_accumulator<Part>(number.real), to_accumulator<Part>(number.imaginary)};
}

template <class Accumulator>
DEVICE void store(Accumulator& place, Accumulator number) {
  place = number;
}
DEVICE void store(Half& place, float number) { place = {ptx::f32_to_f16(number)}; }
DEVICE void store(Bfloat16& place, float number) { place = to_bfloat16(number); }

DEVICE void store(signed char& place, float number) {
  place = static_cast<signed char>(static_cast<int>(whole_within<float>(number, -128, 127)));
}
DEVICE void store(unsigned char& place, float number) {
  place = static_cast<unsigned char>(static_cast<int>(whole_within<float>(number, 0, 255)));
}
DEVICE void store(int& place, double number) {
  place = static_cast<int>(whole_within<double>(number, -0x1p31, 0x1p31 - 1));
}
template <int mantissa_bits>
DEVICE void store(Float8<mantissa_bits>& place, float number) {
  place = Float8<mantissa_bits>::from(number);
}

/// Two at a time, where the card has an instruction for that.
template <class Stored, class Real, int length>
DEVICE void store_all(Vector<Stored, length>& places, const Vector<Real, length>& numbers) {
  constexpr bool is_fp8 = __is_same(Stored, E4m3) || __is_same(Stored, E5m2);
  const auto in_pairs = [&](auto convert) {
    Vector<decltype(convert(0, 0)), length / 2> pairs;
#pragma unroll
    for (int i = 0; i < length; i += 2) pairs.at[i / 2] = convert(numbers.at[i], numbers.at[i + 1]);
    __builtin_memcpy(&places, &pairs, sizeof places);
  };
  if constexpr (sizeof(Stored) == 2 && length > 1 && ptx::has_f32_to_16_bit_pairs) {
    in_pairs(__is_same(Stored, Half) ? ptx::f32_to_f16x2 : ptx::f32_to_bf16x2);
  } else if constexpr (is_fp8 && ptx::has_f32_to_fp8_pairs) {
    in_pairs(__is_same(Stored, E4m3) ? ptx::f32_to_e4m3x2 : ptx::f32_to_e5m2x2);
  } else {
#pragma unroll
    for (int i = 0; i < length; ++i) store(places.at[i], numbers.at[i]);
  }
}

/// Flips the sign bit with integer instructions, which leaves the f64 unit to the products.
DEVICE double negated_if(bool is_wanted, double number) {
  using Bits = unsigned long long;
  return bit_cast<double>(bit_cast<Bits>(number) ^ Bits{is_wanted} << 63);
}

DEVICE float negated_if(bool is_wanted, float number) {
  return bit_cast<float>(bit_cast<unsigned>(number) ^ unsigned{is_wanted} << 31);
}

}  // namespace cublas_lazy::builtin
