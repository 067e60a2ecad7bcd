// The operands of mma, and the instructions that multiply each type of them.
#pragma once

#include "src/backends/gpu/device/common/elements.hpp"
#include "src/backends/gpu/device/ptx/mma.hpp"

namespace cublas_lazy::builtin {

/// A thread's share of 16 lines of an operand, at one step along k. As an A it is used whole; as a
/// B it is two operands of 8 lines, one in each half of the registers.
template <class Input>
struct Fragment {
  using Word = unsigned;
  Word at[4];
};

template <>
struct Fragment<Complex<float>> {
  using Word = Complex<float>;
  Word at[2];
};

constexpr unsigned imaginary_bytes = 0xff00ff00;

template <>
struct Fragment<Complex<signed char>> {
  unsigned at[4];
  unsigned negated;  ///< The bytes whose sign a conjugation changes.
};

/// mma drops the 13 low bits, so adding half of the last place rounds to nearest. Unlike cvt.rna,
/// the addition also quiets a NaN, which would be infinite if its payload were all in those bits.
DEVICE float to_tf32(float number) {
  return number + bit_cast<float>(bit_cast<unsigned>(number) & 0xff800000U) * 0x1p-11F;
}

DEVICE unsigned to_tf32(unsigned bits) {
  return bit_cast<unsigned>(to_tf32(bit_cast<float>(bits)));
}

DEVICE Complex<float> to_tf32(Complex<float> number, bool conjugates) {
  return {to_tf32(number.real), negated_if(conjugates, to_tf32(number.imaginary))};
}

/// Each of these adds to 16 rows by 8 columns of C.
template <class Input, class Accumulator>
DEVICE void multiply(Accumulator (&c)[4], const Fragment<Input>& a, const Fragment<Input>& b,
                     Index half) {
  const unsigned b0 = b.at[2 * half];
  const unsigned b1 = b.at[2 * half + 1];
  if constexpr (__is_same(Input, Half)) {
    ptx::mma_m16n8k16_f16(c, a.at, b0, b1);
  } else if constexpr (__is_same(Input, Bfloat16)) {
    ptx::mma_m16n8k16_bf16(c, a.at, b0, b1);
  } else if constexpr (__is_same(Input, float)) {
    ptx::mma_m16n8k8_tf32(c, a.at, b0, b1);
  } else {
    ptx::mma_m16n8k32_s8(c, a.at, b0, b1);
  }
}

/// The tensor cores truncate as they add, so an emulated f32 keeps its sums outside them.
DEVICE void multiply_and_promote_if_asked(float (&c)[4], const Fragment<Bfloat16>& a,
                                          const Fragment<Bfloat16>& b, Index half) {
  if (!specialisation().promotes_sums) return multiply(c, a, b, half);
  float of_step[4] = {};
  multiply(of_step, a, b, half);
#pragma unroll
  for (int i = 0; i < 4; ++i) c[i] += of_step[i];
}

/// Two of the four fp8 in a register, as f16. That of an e4m3 is 256 times too small, which saves
/// an addition to its exponent, and is exact for subnormals too.
DEVICE unsigned to_f16x2(unsigned four, bool is_e5m2, bool takes_odd) {
  const unsigned two = (takes_odd ? four : four << 8) & 0xff00ff00U;
  if (is_e5m2) return two;
  const unsigned sizes = two & 0x7f007f00U;
  const unsigned nans = (sizes + 0x01000100U) & 0x80008000U;
  return (two & 0x80008000U) | (sizes | nans) >> 1;
}

/// What the sums must be multiplied by in the end.
DEVICE float fp8_correction() {
  return (specialisation().a_is_e5m2 ? 1.0F : 256.0F) *
         (specialisation().b_is_e5m2 ? 1.0F : 256.0F);
}

/// As two products of f16: one of the even terms, and one of the odd.
DEVICE void multiply(float (&c)[4], const Fragment<Fp8>& a, const Fragment<Fp8>& b, Index half) {
  const Specialisation how = specialisation();
#pragma unroll
  for (int odd = 0; odd < 2; ++odd) {
    unsigned of_a[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) of_a[i] = to_f16x2(a.at[i], how.a_is_e5m2, odd != 0);
    ptx::mma_m16n8k16_f16(c, of_a, to_f16x2(b.at[2 * half], how.b_is_e5m2, odd != 0),
                          to_f16x2(b.at[2 * half + 1], how.b_is_e5m2, odd != 0));
  }
}

/// The real and the imaginary parts of 4 numbers along k are the 8 terms of a real product.
DEVICE void multiply(Complex<float> (&c)[4], const Fragment<Complex<float>>& a,
                     const Fragment<Complex<float>>& b, Index half) {
  const auto bits = bit_cast<unsigned, float>;
  const unsigned parts_of_a[4] = {bits(a.at[0].real), bits(a.at[1].real), bits(a.at[0].imaginary),
                                  bits(a.at[1].imaginary)};
  const auto add = [&](float Complex<float>::*part, float by_reals, float by_imaginaries) {
    float parts[4] = {c[0].*part, c[1].*part, c[2].*part, c[3].*part};
    ptx::mma_m16n8k8_tf32(parts, parts_of_a, bits(by_reals), bits(by_imaginaries));
#pragma unroll
    for (int i = 0; i < 4; ++i) c[i].*part = parts[i];
  };
  add(&Complex<float>::real, b.at[half].real, negated_if(true, b.at[half].imaginary));
  add(&Complex<float>::imaginary, b.at[half].imaginary, b.at[half].real);
}

/// Likewise with 16 numbers. -128 has no negative, so a byte x is negated as ~x + 1, and the ones
/// get a product of their own.
DEVICE void multiply(Complex<unsigned> (&c)[4], const Fragment<Complex<signed char>>& a,
                     const Fragment<Complex<signed char>>& b, Index half) {
  const auto add = [&](unsigned Complex<unsigned>::*part, unsigned b0, unsigned b1,
                       unsigned negated) {
    const unsigned ones = negated & 0x01010101U;
    unsigned parts[4] = {c[0].*part, c[1].*part, c[2].*part, c[3].*part};
    ptx::mma_m16n8k32_s8(parts, a.at, b0 ^ negated, b1 ^ negated);
    ptx::mma_m16n8k32_s8(parts, a.at, ones, ones);
#pragma unroll
    for (int i = 0; i < 4; ++i) c[i].*part = parts[i];
  };
  const auto swapped = [](unsigned two) {
    return (two & imaginary_bytes) >> 8 | (two & ~imaginary_bytes) << 8;
  };
  const unsigned b0 = b.at[2 * half];
  const unsigned b1 = b.at[2 * half + 1];
  add(&Complex<unsigned>::real, b0, b1, imaginary_bytes ^ a.negated ^ b.negated);
  add(&Complex<unsigned>::imaginary, swapped(b0), swapped(b1), a.negated | b.negated >> 8);
}

}  // namespace cublas_lazy::builtin
