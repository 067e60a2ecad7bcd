// One operand of a tensor-core GEMM, on its way from global memory through shared memory to a
// warp's registers. Its "lines" are the rows of op(A) or the columns of op(B).
#pragma once

#include "src/builtin/device/gemm_block.hpp"
#include "src/builtin/device/tensor_instructions.hpp"

namespace cublas_lazy::builtin {

constexpr int slice_bytes = tensor_tile * tensor_depth_bytes;

/// A slice lies in shared memory as it does in global memory, in rows of 16-byte chunks. Each row's
/// chunks are shuffled, so that a fragment's reads meet in no bank.
template <class Input, bool is_a, bool runs_along_k, int threads>
class TensorOperand {
 public:
  static constexpr int size = sizeof(Input);
  static constexpr int depth = tensor_depth_bytes / size;

  DEVICE TensorOperand(const GemmArguments& arguments, const GemmMatrix& matrix, Index batch,
                       Index first_line, int lines)
      : pitch_(matrix.leading_dimension * size), lines_(lines) {
    next_ = reinterpret_cast<const char*>(matrix_of<Input>(arguments, matrix, batch)) +
            first_line * (runs_along_k ? pitch_ : size) + own_row() * pitch_ +
            Index{own_chunk()} * 16;
    is_aligned_ = is_aligned<16>(next_, pitch_);
  }

  /// Starts to copy the next slice, of which `k_left` lies within the matrix. The rest is zero.
  DEVICE void fetch(char* slice, int k_left) {
    char* to = slice + offset(own_row(), own_chunk() * 16);
    if (is_aligned_ && lines_ == tensor_tile && k_left == depth) {
#pragma unroll
      for (int pass = 0; pass < passes; ++pass) {
        start_copy(shared_address(to) + pass * threads * 16,
                   next_ + pitch_ * pass * rows_in_a_pass);
      }
    } else if (k_left > 0) {
      fetch_with_care(to, k_left);
    }
    next_ += runs_along_k ? tensor_depth_bytes : depth * pitch_;
  }

  /// The 16 lines from `line`, at the `step`th 32 bytes along k.
  DEVICE static Fragment<Input> fragment(const char* slice, int line, int step) {
    const int lane = thread_index() % 32;
    const int k = step * 32 / size;
    Fragment<Input> loaded;
    if constexpr (is_read_as_matrices) {
      const int lines = quarter_lines(lane / 8);
      const int ks = quarter_ks(lane / 8);
      const int at = runs_along_k ? place_of(line + lines + lane % 8, k + ks)
                                  : place_of(line + lines, k + ks + lane % 8);
      load_matrices<!runs_along_k>(loaded.at, shared_address(slice) + at);
    } else {
#pragma unroll
      for (int i = 0; i < 16 / size; ++i) {
        const int at = place_of(line + quarter_lines(i) + lane / 4, k + quarter_ks(i) + lane % 4);
        __builtin_memcpy(&loaded.at[i], __builtin_assume_aligned(slice + at, size), size);
      }
    }
    if constexpr (__is_same(Input, float)) {
#pragma unroll
      for (unsigned& bits : loaded.at) bits = to_tf32(bits);
    }
    return loaded;
  }

 private:
  static_assert(runs_along_k || size > 1, "no instruction transposes bytes");
  static constexpr bool is_read_as_matrices = size == 2 || (runs_along_k && size < 8);
  static constexpr int row_bytes = runs_along_k ? tensor_depth_bytes : tensor_tile * size;
  static constexpr int rows_in_a_pass = threads * 16 / row_bytes;
  static constexpr int passes = slice_bytes / 16 / threads;

  // Where the part of a fragment that one register holds starts. An instruction wants an operand's
  // registers side by side.
  static constexpr bool halves_lines_first = is_a || size == 8;
  DEVICE static int quarter_lines(int i) { return (halves_lines_first ? i % 2 : i / 2) * 8; }
  DEVICE static int quarter_ks(int i) { return (halves_lines_first ? i / 2 : i % 2) * 16 / size; }

  DEVICE static int own_row() { return thread_index() / (row_bytes / 16); }
  DEVICE static int own_chunk() { return thread_index() % (row_bytes / 16); }

  DEVICE static int offset(int row, int byte) {
    return row * row_bytes + (byte ^ ((row * (is_read_as_matrices ? 16 : 32)) & 112));
  }

  DEVICE static int place_of(int line, int k) {
    return runs_along_k ? offset(line, k * size) : offset(k, line * size);
  }

  DEVICE void fetch_with_care(char* to, int k_left) const {
    const int rows = runs_along_k ? lines_ : k_left;
    const int bytes_left = (runs_along_k ? k_left : lines_) * size - own_chunk() * 16;
#pragma unroll 1
    for (int pass = 0; pass < passes; ++pass) {
      const bool is_inside = own_row() + pass * rows_in_a_pass < rows && bytes_left > 0;
      const int count = is_inside ? lesser(bytes_left, 16) : 0;
      const char* from = next_ + pitch_ * pass * rows_in_a_pass;
      char* chunk = to + Index{pass} * threads * 16;
      // A partial asynchronous copy at the end of an allocation trips compute-sanitizer.
      if (is_aligned_ && count == 16) {
        start_copy(shared_address(chunk), from);
        continue;
      }
#pragma unroll
      for (int i = 0; i < 16 / size; ++i) {
        reinterpret_cast<Input*>(chunk)[i] =
            i * size < count ? reinterpret_cast<const Input*>(from)[i] : Input{};
      }
    }
  }

  const char* next_;
  Index pitch_;
  int lines_;
  bool is_aligned_;
};

}  // namespace cublas_lazy::builtin
