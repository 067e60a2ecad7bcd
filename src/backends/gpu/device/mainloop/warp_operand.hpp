// An operand of mma that a warp loads straight from global memory, in any layout and alignment.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"
#include "src/backends/gpu/device/mainloop/fragment.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

template <class Input, bool is_a, int lines, int tile_k>
class WarpOperand {
  static constexpr bool is_complex_tf32 = __is_same(Input, Complex<float>);
  // A word is two narrow numbers or one other. A complex one fills two registers.
  static constexpr int in_a_word = sizeof(Input) == 2 ? 2 : 1;
  static constexpr int word_size = in_a_word * sizeof(Input);
  using Word = typename Fragment<Input>::Word;
  // A lane has a word of every eighth line, at every fourth word along k.
  static constexpr int own_lines = lines / 8;
  static constexpr int words_apart = 4 * in_a_word;
  static constexpr int own_words = tile_k / words_apart;

 public:
  static constexpr int step_depth = 32 / sizeof(Input);

  /// The halves of a word stay apart until they are used, so that no load waits for another.
  struct Slice {
    Word at[own_words][in_a_word][own_lines];
  };

  DEVICE WarpOperand(const GemmMatrix& matrix, const Tile& tile, Index first_line, int line_count)
      : pitch_(matrix.leading_dimension),
        is_k_major_(matrix.is_k_major),
        is_conjugated_(matrix.is_conjugated),
        lines_left_(line_count - own_line()) {
    const Index line = first_line + own_line();
    const Index k = tile.first_k + own_k();
    next_ = matrix_of<Input>(matrix, tile.batch) + (is_k_major_ ? k : line) +
            (is_k_major_ ? line : k) * pitch_;
    has_whole_words_ = alignof(Input) == word_size ||
                       (tile.depth % in_a_word == 0 &&
                        is_aligned<word_size>(next_, pitch_ * Index{sizeof(Input)}));
  }

  /// With zeros past the edges. Goes on along k.
  DEVICE Slice take(int depth) {
    Slice slice{};
    const int k_left = depth - own_k();
    if (!is_k_major_) {
      if (in_a_word == 1 && has_whole_words_) {
        load_across_k<true>(slice, k_left);
      } else {
        load_across_k<false>(slice, k_left);
      }
    } else if (has_whole_words_) {
      load_along_k<true>(slice, k_left);
    } else {
      load_along_k<false>(slice, k_left);
    }
    return slice;
  }

  /// Of 16 lines.
  DEVICE Fragment<Input> fragment(const Slice& slice, int number, int step) const {
    constexpr int words_in_step = step_depth / words_apart;
    constexpr bool halves_lines_first = is_a || is_complex_tf32;
    Fragment<Input> fragment;
#pragma unroll
    for (int i = 0; i < 2 * words_in_step; ++i) {
      const auto& parts = slice.at[words_in_step * step + (halves_lines_first ? i / 2 : i % 2)];
      const int line = 2 * number + (halves_lines_first ? i % 2 : i / 2);
      if constexpr (is_complex_tf32) {
        fragment.at[i] = to_tf32(parts[0][line], is_conjugated_);
      } else if constexpr (in_a_word == 1) {
        fragment.at[i] = to_tf32(parts[0][line]);
      } else {
        fragment.at[i] = parts[0][line] + (parts[1][line] << 16);
      }
    }
    return fragment;
  }

 private:
  DEVICE static int own_k() { return thread_index() % 4 * in_a_word; }

  DEVICE static int own_line() { return thread_index() % 32 / 4; }

  /// An aligned word, or else one number.
  template <bool is_whole>
  DEVICE static Word load(const Input* place) {
    if constexpr (is_whole || in_a_word == 1) {
      return load_element<is_whole>(reinterpret_cast<const Word*>(place));
    } else {
      return place->bits;
    }
  }

  template <bool is_whole>
  DEVICE void load_along_k(Slice& slice, int k_left) {
    constexpr int parts = is_whole ? 1 : in_a_word;
    const Input* place = next_;
#pragma unroll
    for (int line = 0; line < own_lines; ++line, ptx::advance(place, 8 * pitch_)) {
      const int length = line * 8 < lines_left_ ? k_left : 0;
#pragma unroll
      for (int i = 0; i < own_words * parts; ++i) {
        const int k = i / parts * words_apart + i % parts;
        if (k < length) slice.at[i / parts][i % parts][line] = load<is_whole>(place + k);
      }
    }
    next_ += tile_k;
  }

  template <bool is_whole>
  DEVICE void load_across_k(Slice& slice, int k_left) {
#pragma unroll
    for (int i = 0; i < own_words * in_a_word; ++i) {
      const int part = i % in_a_word;
      const int length = i / in_a_word * words_apart + part < k_left ? lines_left_ : 0;
#pragma unroll
      for (int line = 0; line < own_lines; ++line) {
        if (line * 8 < length)
          slice.at[i / in_a_word][part][line] = load<is_whole>(next_ + Index{line} * 8);
      }
      ptx::advance(next_, (part + 1 < in_a_word ? 1 : words_apart - part) * pitch_);
    }
  }

  Index pitch_;
  bool is_k_major_;
  bool is_conjugated_;
  bool has_whole_words_;
  int lines_left_;
  const Input* next_;
};

}  // namespace cublas_lazy::builtin
