// Conversions to and from the 8-bit types, which the host and the kernels share. All round to
// nearest with ties to even, and saturate.
#pragma once

#include "src/blas/ops/operands.hpp"

namespace cublas_lazy {

/// e5m2 is the upper half of an f16. e4m3 has no infinity, and NaN only where all bits are set.
template <int mantissa_bits>
struct Float8 {
  static constexpr int exponent_bias = mantissa_bits == 3 ? 7 : 15;
  static constexpr unsigned greatest_finite = mantissa_bits == 3 ? 0x7e : 0x7b;
  static constexpr int shift = 23 - mantissa_bits;
  static constexpr unsigned rebias = unsigned{127 - exponent_bias} << 23;

  CUBLAS_LAZY_SHARED static Float8 from(float number) {
    const auto word = bit_cast<unsigned>(number);
    const unsigned size = word & 0x7fffffffU;
    // The last place of this number is that of a subnormal, so adding it rounds.
    constexpr unsigned rounder = rebias + (unsigned{shift + 1} << 23);
    const float sum = bit_cast<float>(size) + bit_cast<float>(rounder);
    const unsigned half = (1U << (shift - 1)) - 1 + (size >> shift & 1);
    unsigned code = size < rebias + (1U << 23) ? bit_cast<unsigned>(sum) - rounder
                                               : (size - rebias + half) >> shift;
    code = code < greatest_finite ? code : greatest_finite;
    return {static_cast<unsigned char>(size > 0x7f800000U ? 0x7f : (word >> 24 & 0x80) | code)};
  }

  CUBLAS_LAZY_SHARED float value() const {
    const unsigned size = bits & 0x7fU;
    const unsigned word = (bits & 0x80U) << 24 | size << shift;
    constexpr unsigned factor = rebias + 0x3f800000U;
    return size > greatest_finite ? bit_cast<float>(word | 0x7f800000U)
                                  : bit_cast<float>(word) * bit_cast<float>(factor);
  }

  unsigned char bits;
};

using E4m3 = Float8<3>;
using E5m2 = Float8<2>;

/// NaN gives 0. `Real` must hold every number between the bounds, with two bits to spare.
template <class Real>
CUBLAS_LAZY_SHARED Real whole_within(Real number, Real least, Real greatest) {
  constexpr auto rounder = static_cast<Real>(sizeof(Real) == 4 ? 0x1.8p23 : 0x1.8p52);
  number = number >= greatest ? greatest : number > least ? number : number <= least ? least : 0;
  return (number + rounder) - rounder;
}

}  // namespace cublas_lazy
