// One operand of a tensor-core GEMM in real or complex f64. cp.async moves such elements one by
// one, so it makes every layout K-major on the way to shared memory, and one kernel serves them
// all.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"
#include "src/backends/gpu/device/mainloop/fragment.hpp"
#include "src/backends/gpu/device/ptx/cp_async.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

template <class Input, int side, int depth, int threads, int its_step_depth>
class WideOperand {
 public:
  static constexpr int size = sizeof(Input);
  static constexpr int slice_bytes = side * depth * size;
  static constexpr int step_depth = its_step_depth;
  using Loaded = WideFragment<Input, step_depth / 2>;

  DEVICE WideOperand(const GemmMatrix& matrix, const Tile& tile, Index first_line, int lines)
      : line_step_(matrix.is_k_major ? matrix.leading_dimension * size : size),
        k_step_(matrix.is_k_major ? size : matrix.leading_dimension * size),
        is_conjugated_(matrix.is_conjugated) {
    const int thread = thread_index();
    const int line = matrix.is_k_major ? thread / patch_depth : thread % patch_lines;
    own_k_ = matrix.is_k_major ? thread % patch_depth : thread / patch_lines;
    own_place_ = place_of(line, own_k_);
    lines_left_ = lines - line;
    next_ = reinterpret_cast<const char*>(matrix_of<Input>(matrix, tile.batch)) +
            (first_line + line) * line_step_ + (tile.first_k + own_k_) * k_step_;
  }

  /// Starts to copy the next slice. `k_left` counts from its start, and what lies past that is
  /// zero. Lines past the edge may hold anything, since they reach no element that is written.
  DEVICE void fetch(char* slice, int k_left) {
    if (k_left <= 0) return;
    size == 8 || is_aligned<16>(next_, 0) ? copy<size>(slice, k_left) : copy<8>(slice, k_left);
    next_ += depth * k_step_;
  }

  /// The 16 lines from `line`, at a step along k.
  DEVICE Loaded fragment(const char* slice, int line, int step) const {
    const int lane = thread_index() % 32;
    Loaded loaded;
#pragma unroll
    for (int i = 0; i < step_depth / 2; ++i) {
      const int at =
          sum_of(place_of(lane / 4, lane % 4), place_of(i % 2 * 8, step * step_depth + i / 2 * 4));
      __builtin_memcpy(&loaded.at[i],
                       __builtin_assume_aligned(slice + (line * depth * size + at), size), size);
      if constexpr (size == 16)
        loaded.at[i].imaginary = negated_if(is_conjugated_, loaded.at[i].imaginary);
    }
    return loaded;
  }

 private:
  // The threads copy a patch at a time, which is near to square so that it suits either layout.
  static constexpr int patch_lines = threads >= 128 ? 16 : 8;
  static constexpr int patch_depth = minimum(threads / patch_lines, depth);
  static_assert(patch_lines * patch_depth == threads && depth * size % 128 == 0);

  /// The swizzle avoids bank conflicts along a line, across lines, and in a fragment.
  DEVICE static constexpr int place_of(int line, int k) {
    const int swizzle = size == 8 ? line % 4 * 4 + line / 4 % 4 : line % 2 * 4 + line / 2 % 4;
    return (line * depth + (k ^ swizzle)) * size;
  }

  /// The place of a sum of lines and of ks, where neither sum carries.
  DEVICE static int sum_of(int own, int constant) {
    return (own ^ constant % 128) + constant / 128 * 128;
  }

  template <int at_once>
  DEVICE void copy(char* slice, int k_left) const {
    const ptx::SharedAddress start = ptx::shared_address(slice);
#pragma unroll
    for (int k = 0; k < depth; k += patch_depth) {
      const char* from = next_ + k * k_step_;
#pragma unroll
      for (int line = 0; line < side; line += patch_lines, from += patch_lines * line_step_) {
#pragma unroll
        for (int part = 0; part < size; part += at_once) {
          ptx::cp_async_or_zero_if<at_once>(line < lines_left_, own_k_ + k < k_left,
                                            start + sum_of(own_place_, place_of(line, k)) + part,
                                            from + part);
        }
      }
    }
  }

  const char* next_;
  Index line_step_;
  Index k_step_;
  int own_k_;
  int own_place_;
  int lines_left_;
  bool is_conjugated_;
};

}  // namespace cublas_lazy::builtin
