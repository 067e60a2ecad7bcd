// One operand of a tensor-core GEMM in real or complex f64. A slice lies in shared memory as it
// does in global memory, in padded rows. Only steps differ between layouts, so one kernel serves
// them all.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"
#include "src/backends/gpu/device/mainloop/slice_edges.hpp"
#include "src/backends/gpu/device/mainloop/wide_fragment.hpp"
#include "src/backends/gpu/device/ptx/cp_async.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

template <class Input, int side, int depth, int threads>
class WideOperand {
 public:
  static constexpr int size = sizeof(Input);
  static constexpr int slice_bytes = side * depth * size + maximum(side, depth) * chunk_bytes;
  static constexpr int step_depth = 4;
  using Loaded = WideFragment<Input, 2>;
  using Order = WideOrder<Input>;

  DEVICE static constexpr int line_of(int group) { return Order::line_of(group); }

  DEVICE WideOperand(const GemmMatrix& matrix, const Tile& tile, Index first_line, int lines)
      : is_k_major_(matrix.is_k_major), lines_(lines) {
    const Index pitch = matrix.leading_dimension * size;
    next_ = reinterpret_cast<const char*>(matrix_of<Input>(matrix, tile.batch) +
                                          (is_k_major_ ? tile.first_k : first_line)) +
            (is_k_major_ ? first_line : tile.first_k) * pitch;
    const Index row_length = is_k_major_ ? tile.depth : lines;
    has_whole_chunks_ = is_aligned<chunk_bytes>(next_, pitch | row_length * size);
    const int log2_of_unit = has_whole_chunks_ ? 4 : 3;
    const int log2_of_row = __builtin_ctz(is_k_major_ ? depth * size : side * size);
    rows_in_pass_ = threads << log2_of_unit >> log2_of_row;
    own_row_ = thread_index() << log2_of_unit >> log2_of_row;
    own_byte_ = (thread_index() << log2_of_unit) - (own_row_ << log2_of_row);
    next_ += own_row_ * pitch + own_byte_;
    pass_step_ = rows_in_pass_ * pitch;
    slice_step_ = depth * (is_k_major_ ? size : pitch);
    const int lane = thread_index() % 32;
    own_read_ = Order::line_of(lane / 4) * line_step() + Order::k_of_lane(lane % 4) * k_step();
  }

  /// For a warp that takes only a later part of each slice.
  DEVICE void skip(int ks) { own_read_ += ks * k_step(); }

  /// Starts to copy the next slice. `k_left` counts from its start. Past an edge it is zero.
  DEVICE void fetch(char* slice, int k_left) {
    if (k_left <= 0) return;
    has_whole_chunks_ ? copy<chunk_bytes>(slice, k_left) : copy<8>(slice, k_left);
    next_ += slice_step_;
  }

  /// The 16 lines from `line` of the subtile that starts at `first_line`, at a step along k.
  DEVICE Loaded fragment(const char* slice, int first_line, int line, int step) const {
    Loaded loaded;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int at =
          own_read_ + (first_line + line + i * 8) * line_step() + Order::k_of_step(step) * k_step();
      __builtin_memcpy(&loaded.at[i], __builtin_assume_aligned(slice + at, size), size);
    }
    return loaded;
  }

 private:
  static_assert(depth * size % 128 == 0 && maximum(side, depth) * size <= threads * 8);

  DEVICE int row_pitch() const { return (is_k_major_ ? depth : side) * size + chunk_bytes; }
  DEVICE int line_step() const { return is_k_major_ ? row_pitch() : size; }
  DEVICE int k_step() const { return is_k_major_ ? size : row_pitch(); }

  template <int unit>
  DEVICE void copy(char* slice, int k_left) const {
    const int rows = runs_inside<size>(is_k_major_, lines_, k_left, own_row_, own_byte_);
    ptx::SharedAddress to = ptx::shared_address(slice) + own_row_ * row_pitch() + own_byte_;
    const char* from = next_;
#pragma unroll
    for (int pass = 0; pass < side * depth * size / unit / threads; ++pass) {
      ptx::cp_async_or_zero<unit>(pass * rows_in_pass_ < rows, to, from);
      to += rows_in_pass_ * row_pitch();
      from += pass_step_;
    }
  }

  bool is_k_major_;
  bool has_whole_chunks_;
  int lines_;
  int rows_in_pass_;
  int own_row_;
  int own_byte_;
  int own_read_;
  const char* next_;
  Index pass_step_;
  Index slice_step_;
};

}  // namespace cublas_lazy::builtin
