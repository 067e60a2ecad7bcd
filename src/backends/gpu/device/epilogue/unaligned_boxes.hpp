// Stores the boxes of a Hopper warp's columns where TMA cannot.
//
// L2 is slow to take a part of a sector. So each store starts where a sector does, with the last
// rows of the box before, and only the ends of the tile's columns are torn.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"
#include "src/backends/gpu/device/ptx/lanes.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

/// With the 128-byte swizzle that the TMA store undoes.
DEVICE int offset_in_box(int line, int byte) {
  return line * box_line_bytes + (byte ^ (line % 8 * 16));
}

template <class Stored, int tile_rows>
class UnalignedBoxes {
 public:
  DEVICE UnalignedBoxes(const GemmMatrix& c, const Tile& tile, int first_column)
      : c_(reinterpret_cast<char*>(matrix_of<Stored>(c, tile.batch_of_c) + tile.row +
                                   (tile.column + first_column) * c.leading_dimension)),
        pitch_(c.leading_dimension * size),
        column_bytes_(tile.rows * size),
        columns_(minimum(tile.columns - first_column, store_box_lines)) {}

  /// `box` starts at `row` of the tile. The box before it must still be there, and may overlap it.
  DEVICE void store(const char* box, int row) {
    const int start = row * size;
    const int columns = columns_to_store_from(start);
    char* column_of_c = c_ + start;
    ptx::sync_warp();
#pragma unroll 1
    for (int first = 0; first < columns; first += together) {
      Stored held[together][in_a_lane];
      char* places[together];
      int bytes[together];
#pragma unroll
      for (int j = 0; j < together; ++j, ptx::advance(column_of_c, pitch_)) {
        const auto skew = static_cast<int>(reinterpret_cast<Index>(column_of_c) & most_skew);
        bytes[j] = thread_index() % 32 * size - skew;
        places[j] = column_of_c + bytes[j];
#pragma unroll
        for (int i = 0; i < in_a_lane; ++i) {
          const int byte = bytes[j] + i * 32 * size;
          const bool is_earlier = i == 0 && byte < 0 && start > 0;
          held[j][i] = load_vector<Stored>(
              (is_earlier ? last_box_ : box) +
              offset_in_box(first + j, (is_earlier ? byte + start - last_start_ : byte) &
                                           (box_line_bytes - 1)));
        }
      }
      ptx::compiler_fence();
#pragma unroll
      for (int j = 0; j < together; ++j) {
#pragma unroll
        for (int i = 0; i < in_a_lane; ++i) {
          const int ahead = i * 32 * size;
          const int byte = start + bytes[j] + ahead;
          if (first + j < columns && byte >= 0 && byte < column_bytes_)
            store_vector(ptx::in_global_memory(places[j] + ahead), held[j][i]);
        }
      }
    }
    last_box_ = box;
    last_start_ = start;
  }

  /// Stores what the last box has left.
  DEVICE void finish() {
    if (most_skew > 0) store(last_box_, (last_start_ + box_line_bytes) / size);
  }

 private:
  DEVICE int columns_to_store_from(int byte) const {
    return byte - most_skew < column_bytes_ ? columns_ : 0;
  }

  static constexpr int size = sizeof(Stored);
  static constexpr int sector_bytes = 32;
  /// A short tile would lose more by `finish` than it gains.
  static constexpr int most_skew = tile_rows > 64 ? sector_bytes - 1 : 0;
  static constexpr int in_a_lane = box_line_bytes / size / 32;
  /// Columns, so that the waits for shared memory overlap.
  static constexpr int together = 4;

  char* c_;
  Index pitch_;
  int column_bytes_;
  int columns_;
  const char* last_box_ = nullptr;
  int last_start_ = 0;
};

}  // namespace cublas_lazy::builtin
