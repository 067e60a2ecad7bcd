// The types of the fused epilogue's arithmetic and operands, by those of the product.
#pragma once

#include "src/backends/gpu/device/common/stored_types.hpp"

namespace cublas_lazy::builtin {

template <class Input, class Accumulator>
struct FusedTypes {
  using Real = Accumulator;
  using OfC = OneOf<Accumulator>;
  using OfBias = OfC;
  using OfD = OfC;
};

template <class Narrow>
struct FusedTypesOf16Bits {
  using Real = float;
  using OfC = OneOf<Narrow, float>;
  using OfBias = OfC;
  using OfD = OfC;
};

template <>
struct FusedTypes<Half, float> : FusedTypesOf16Bits<Half> {};
template <>
struct FusedTypes<Bfloat16, float> : FusedTypesOf16Bits<Bfloat16> {};

template <>
struct FusedTypes<signed char, unsigned> {
  using Real = float;
  using OfC = OneOf<signed char, float>;
  using OfBias = OneOf<float>;
  using OfD = OfC;
};

template <>
struct FusedTypes<Fp8, float> {
  using Real = float;
  using OfC = OneOf<Half, Bfloat16, float>;
  using OfBias = OfC;
  using OfD = OneOf<E4m3, E5m2, Half, Bfloat16, float>;
};

}  // namespace cublas_lazy::builtin
