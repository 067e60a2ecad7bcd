// One operand on a card without cp.async: a slice waits in registers while the one before it is
// multiplied. In shared memory it lies as it does in global memory, in padded rows.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

template <class Input, bool is_k_major, int side, int depth, int threads, int padding_bytes>
class PreloadedOperand {
 public:
  static constexpr int size = sizeof(Input);
  static constexpr int row_bytes = (is_k_major ? depth : side) * size;
  static constexpr int pitch = row_bytes + padding_bytes;
  static constexpr int slice_bytes = side * depth * size + maximum(side, depth* size) * chunk_bytes;
  static_assert((is_k_major ? side : depth) * pitch <= slice_bytes);

  DEVICE PreloadedOperand(const GemmMatrix& matrix, const Tile& tile, Index first_line, int lines)
      : step_(matrix.leading_dimension),
        next_(matrix_of<Input>(matrix, tile.batch) + (is_k_major ? tile.first_k : first_line) +
              own_element() + ((is_k_major ? first_line : tile.first_k) + own_row()) * step_),
        lines_(lines),
        is_aligned_(is_aligned<chunk_bytes>(next_, step_ * size)) {}

  /// `k_left` counts from the start of the slice. Past an edge it is zero.
  DEVICE void fetch(int k_left) {
    const int count = (is_k_major ? k_left : lines_) - own_element();
    const int rows = (is_k_major ? lines_ : k_left) - own_row();
    if (is_aligned_ && (count >= length || count <= 0)) {
#pragma unroll
      for (int pass = 0; pass < passes; ++pass)
        ptx::load_16_bytes_if(count > 0 && pass * rows_in_pass < rows, held_[pass].at,
                              start_of(pass));
    } else {
#pragma unroll
      for (int pass = 0; pass < passes; ++pass) {
        Vector<Input, length> elements{};
#pragma unroll
        for (int i = 0; i < length; ++i) {
          if (i < count && pass * rows_in_pass < rows) elements.at[i] = start_of(pass)[i];
        }
        held_[pass] = bit_cast<RawChunk>(elements);
      }
    }
    next_ += is_k_major ? depth : depth * step_;
  }

  DEVICE void store(char* slice) const {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass)
      store_vector(slice + ((own_row() + pass * rows_in_pass) * pitch + own_element() * size),
                   held_[pass]);
  }

 private:
  static constexpr int length = chunk_bytes / size;
  static constexpr int rows_in_pass = threads * chunk_bytes / row_bytes;
  static constexpr int passes = side * depth / length / threads;
  static_assert(rows_in_pass > 0 && passes > 0);

  DEVICE static int own_row() { return thread_index() / (row_bytes / chunk_bytes); }
  DEVICE static int own_element() { return thread_index() % (row_bytes / chunk_bytes) * length; }
  DEVICE const Input* start_of(int pass) const { return next_ + step_ * pass * rows_in_pass; }

  Index step_;
  const Input* next_;
  int lines_;
  bool is_aligned_;
  RawChunk held_[passes];
};

}  // namespace cublas_lazy::builtin
