// Elements whose type a kernel learns only from its arguments or its specialisation.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"

namespace cublas_lazy::builtin {

template <class Stored>
constexpr Type type_named = __is_same(Stored, double)          ? Type::f64
                            : __is_same(Stored, Half)          ? Type::f16
                            : __is_same(Stored, Bfloat16)      ? Type::bf16
                            : __is_same(Stored, signed char)   ? Type::i8
                            : __is_same(Stored, unsigned char) ? Type::u8
                            : __is_same(Stored, int)           ? Type::i32
                            : __is_same(Stored, E4m3)          ? Type::e4m3
                            : __is_same(Stored, E5m2)          ? Type::e5m2
                                                               : Type::f32;

/// The types that an operand may have. Each costs code, so a kernel lists only those that it meets.
template <class First, class... Others>
struct OneOf {
  /// Calls `visit` with an element of that type.
  template <class Visit>
  DEVICE static void with(Type type, Visit visit) {
    if constexpr (sizeof...(Others) > 0) {
      if (type != type_named<First>) return OneOf<Others...>::with(type, visit);
    }
    visit(First{});
  }
};

/// For a scalar of any real type.
template <class Real>
DEVICE Real real_value_of(const Scalar& scalar) {
  Real value{};
  OneOf<double, Half, Bfloat16, signed char, int, float>::with(scalar.type, [&](auto stored) {
    using Stored = decltype(stored);
    stored = read_scalar<Stored>(scalar);
    if constexpr (sizeof stored == 2) {
      value = to_float(stored);
    } else {
      value = static_cast<Real>(stored);  // NOLINT(bugprone-signed-char-misuse): int8 is a number.
    }
  });
  return value;
}

/// A few neighbours in memory, on their way to or from numbers of the type `Real`. Loading and
/// converting are apart, so that several loads can be in flight.
///
/// With a `count` of `whole` they are aligned, and move together. Otherwise only so many exist, and
/// they are shifted through the registers one by one, which takes little code.
template <class Types, class Real, int length>
class StoredVector {
 public:
  static constexpr int whole = -1;

  DEVICE void load(Type type, const char* place, int count) {
    Types::with(type, [&](auto element) {
      if (count == whole) {
        keep(*reinterpret_cast<const Whole<length * sizeof element>*>(place));
        return ptx::compiler_fence();
      }
      Vector<Whole<sizeof element>, length> elements{};
#pragma unroll 1
      while (count-- > 0) {
#pragma unroll
        for (int i = length - 1; i > 0; --i) elements.at[i] = elements.at[i - 1];
        elements.at[0] = reinterpret_cast<const Whole<sizeof element>*>(place)[count];
      }
      keep(elements);
    });
  }

  DEVICE Vector<Real, length> numbers(Type type) const {
    Vector<Real, length> numbers;
    Types::with(type, [&](auto element) {
      Vector<decltype(element), length> elements;
      __builtin_memcpy(&elements, &words_, sizeof elements);
#pragma unroll
      for (int i = 0; i < length; ++i) numbers.at[i] = to_accumulator<Real>(elements.at[i]);
    });
    return numbers;
  }

  DEVICE static void write(Type type, char* place, int count, const Vector<Real, length>& numbers) {
    Types::with(type, [&](auto element) {
      Vector<decltype(element), length> elements;
      store_all(elements, numbers);
      if (count == whole) {
        *reinterpret_cast<Whole<sizeof elements>*>(place) =
            bit_cast<Whole<sizeof elements>>(elements);
        return ptx::compiler_fence();
      }
#pragma unroll 1
      for (auto* next = reinterpret_cast<decltype(element)*>(place); count-- > 0; ++next) {
        *next = elements.at[0];
#pragma unroll
        for (int i = 1; i < length; ++i) elements.at[i - 1] = elements.at[i];
      }
    });
  }

 private:
  template <class Bits>
  DEVICE void keep(Bits bits) {
    __builtin_memcpy(&words_, &bits, sizeof bits);
  }

  Whole<length * sizeof(Real)> words_{};
};

}  // namespace cublas_lazy::builtin
