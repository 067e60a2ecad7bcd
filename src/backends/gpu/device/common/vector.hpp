// Vector loads and stores, and the small helpers that the standard library would give.
#pragma once

#include "src/backends/gpu/device/ptx/thread.hpp"
#include "src/backends/gpu/launch/arguments.hpp"

namespace cublas_lazy::builtin {

using ptx::thread_index;

template <class Value>
DEVICE constexpr Value minimum(Value a, Value b) {
  return b < a ? b : a;
}

template <class Value>
DEVICE constexpr Value maximum(Value a, Value b) {
  return a < b ? b : a;
}

template <int number>
struct Constant {
  DEVICE constexpr operator int() const { return number; }
};

/// For a loop whose body is too long for the compiler to keep arrays in registers by itself.
template <int count, class Body>
DEVICE void unrolled(Body body) {
  if constexpr (count > 0) {
    unrolled<count - 1>(body);
    body(Constant<count - 1>{});
  }
}

/// Neighbours in memory, which one instruction moves. A lone complex number needs only the
/// alignment of its parts.
template <class Element, int count>
struct alignas(count == 1 ? alignof(Element) : minimum(sizeof(Element) * count, 16UL)) Vector {
  Element at[count];
};

/// The same where even a lone complex number is known to be aligned to its size.
template <class Element, int count>
struct alignas(sizeof(Element) * count) Aligned {
  Element at[count];
};

template <class Elements>
DEVICE Elements load_vector(const void* place) {
  return *static_cast<const Elements*>(place);
}

template <class Elements>
DEVICE void store_vector(void* place, const Elements& elements) {
  *static_cast<Elements*>(place) = elements;
}

/// The most that one instruction moves, of whatever type.
using RawChunk = Vector<unsigned, chunk_bytes / 4>;

/// So many bytes as the widest loads and stores.
template <int bytes>
struct alignas(minimum(bytes, 16)) Whole {
  unsigned at[bytes / 4];
};

template <>
struct Whole<2> {
  unsigned short at;
};

template <>
struct Whole<1> {
  unsigned char at;
};

DEVICE Specialisation specialisation() {
  return bit_cast<Specialisation>(ptx::specialisation_bits());
}

template <int bytes>
DEVICE bool is_aligned(const void* pointer, Index pitch_in_bytes) {
  return ((reinterpret_cast<Index>(pointer) | pitch_in_bytes) & (bytes - 1)) == 0;
}

template <class Real>
DEVICE void store_whole(Real* place, Real number) {
  *place = number;
}

/// In one piece where it is aligned so, since each store of a part costs as much as that.
template <class Real>
DEVICE void store_whole(Complex<Real>* place, Complex<Real> number) {
  if (is_aligned<sizeof number>(place, 0)) {
    *reinterpret_cast<Vector<Real, 2>*>(place) = {{number.real, number.imaginary}};
    ptx::compiler_fence();
  } else {
    *place = number;
  }
}

/// Part by part if it is complex, for a caller that has found it unaligned.
template <class Element>
DEVICE void store_whole(Element* place, const Vector<Element, 1>& lone) {
  *place = lone.at[0];
}

/// In a struct, since GCC drops the attribute from an alias in a function.
template <int bytes>
struct NativeVector {
  using Words [[gnu::vector_size(bytes)]] = unsigned;
};

/// As a native vector, since the compiler often stores a struct part by part.
template <class Element, int count>
DEVICE void store_whole(Element* place, const Aligned<Element, count>& elements) {
  using Words = typename NativeVector<sizeof elements>::Words;
  const auto whole = bit_cast<Whole<sizeof elements>>(elements);
  Words words{};
#pragma unroll
  for (unsigned i = 0; i < sizeof elements / 4; ++i) words[i] = whole.at[i];
  *reinterpret_cast<Words*>(place) = words;
}

/// Likewise, from a place that is aligned to the size of a `Value`.
template <class Value>
DEVICE Value load_whole(const void* place) {
  return bit_cast<Value>(*static_cast<const typename NativeVector<sizeof(Value)>::Words*>(place));
}

/// Part by part, unless it is known to be aligned so.
template <bool is_whole, class Number>
DEVICE Number load_element(const Number* place) {
  if constexpr (is_whole) return load_whole<Number>(place);
  return *place;
}

}  // namespace cublas_lazy::builtin
