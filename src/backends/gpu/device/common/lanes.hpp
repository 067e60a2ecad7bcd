// Shuffles and reductions of any type, among the lanes of a warp.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"
#include "src/backends/gpu/device/ptx/lanes.hpp"

namespace cublas_lazy::builtin {

template <class Value>
struct Words {
  static constexpr int count = sizeof(Value) / 4;
  unsigned at[count];
};

template <int width, class Value>
DEVICE Value shuffle(Value value, int lane) {
  auto words = bit_cast<Words<Value>>(value);
#pragma unroll
  for (unsigned& word : words.at) word = ptx::shuffle<width>(word, lane);
  return bit_cast<Value>(words);
}

template <class Value>
DEVICE Value shuffle_xor(Value value, int bits) {
  auto words = bit_cast<Words<Value>>(value);
#pragma unroll
  for (unsigned& word : words.at) word = ptx::shuffle_xor(word, bits);
  return bit_cast<Value>(words);
}

/// Every lane of a group of `width`, a power of 2, gets the group's sum.
template <class Number>
DEVICE Number sum_across(int width, Number number) {
#pragma unroll 1
  for (int bits = width / 2; bits > 0; bits /= 2) number = number + shuffle_xor(number, bits);
  return number;
}

/// Where the element that ends in `row` was before some swaps. Each lane of the group has the row
/// that one of them, from `first` on, swaps with.
template <int width>
DEVICE int row_before_swaps(int row, int first, int own_partner, bool is_backward) {
#pragma unroll 4
  for (int undone = 0; undone < width; ++undone) {
    const int swap = is_backward ? undone : width - 1 - undone;
    const int partner = shuffle<width>(own_partner, swap);
    row = row == first + swap ? partner : row == partner ? first + swap : row;
  }
  return row;
}

/// The least of the lanes' numbers that are not 0, or else 0.
template <int width>
DEVICE int first_across(int number) {
  auto before = static_cast<unsigned>(number - 1);
#pragma unroll
  for (int bits = width / 2; bits > 0; bits /= 2)
    before = minimum(before, shuffle_xor(before, bits));
  return static_cast<int>(before + 1);
}

}  // namespace cublas_lazy::builtin
