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

template <class To, class From>
DEVICE To bit_cast(From from) {
  return __builtin_bit_cast(To, from);
}

/// Neighbours in memory, which one instruction moves. A lone complex number needs only the
/// alignment of its parts.
template <class Element, int count>
struct alignas(count == 1 ? alignof(Element) : minimum(sizeof(Element) * count, 16UL)) Vector {
  Element at[count];
};

template <int bytes>
DEVICE bool is_aligned(const void* pointer, Index pitch_in_bytes) {
  return ((reinterpret_cast<Index>(pointer) | pitch_in_bytes) & (bytes - 1)) == 0;
}

}  // namespace cublas_lazy::builtin
