// A symmetric or Hermitian matrix times a vector, with each stored element read once. A block takes
// a square tile, which adds to the sums of its rows and, mirrored, to those of its columns. They go
// to c unscaled, in a column for each tile of a row, and Matvec adds them up.
#pragma once

#include "src/backends/gpu/device/common/lanes.hpp"
#include "src/backends/gpu/device/common/matrix.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct SymmetricMatvec {
  using Number = typename Config::Input;
  static constexpr int threads = vector_threads;
  static constexpr int warps = threads / 32;
  static constexpr int side = symmetric_tile_side;
  /// A lane has every 32nd row.
  static constexpr int slots = side / 32;
  /// The columns that a warp takes at a time.
  static constexpr int length = 32 / sizeof(Number);

  struct Shared {
    Number x_of_rows[side];
    Number x_of_columns[side];
    Number row_sums[warps][side];
    Number column_sums[side];
  };

  DEVICE static int lane() { return thread_index() % 32; }

  /// Adds the elements for which `is_used` holds, by their row and column in the tile.
  template <class IsUsed>
  DEVICE static void add_tile(const Matrix& a, Index top, Index left, Shared& shared,
                              IsUsed is_used) {
    const int warp = thread_index() / 32;
    Number row_sums[slots] = {};
    RowCursor<Number> cursor(a, 0, top + lane(), left + warp, warps);
#pragma unroll 1
    for (int first = warp; first < side; first += warps * length) {
      Number elements[length][slots] = {};
#pragma unroll
      for (int i = 0; i < length; ++i) {
        const Number* column = cursor.next();
#pragma unroll
        for (int row = 0; row < side; row += 32) {
          if (is_used(row + lane(), first + i * warps)) elements[i][row / 32] = column[row];
        }
      }
      Number column_sums[length] = {};
#pragma unroll
      for (int index = 0; index < length * slots; ++index) {
        const int i = index / slots;
        const int slot = index % slots;
        const int row = slot * 32 + lane();
        const int column = first + i * warps;
        if (!is_used(row, column)) continue;
        row_sums[slot] =
            plus_product(row_sums[slot], elements[i][slot], shared.x_of_columns[column]);
        column_sums[i] = plus_product(column_sums[i], elements[i][slot], shared.x_of_rows[row]);
      }
      keep_column_sums(column_sums, &shared.column_sums[first]);
    }
#pragma unroll
    for (int slot = 0; slot < slots; ++slot)
      shared.row_sums[warp][slot * 32 + lane()] = row_sums[slot];
  }

  DEVICE static void keep_column_sums(Number (&of_lane)[length], Number* kept) {
#pragma unroll
    for (int bits = 16; bits > 0; bits /= 2) {
#pragma unroll
      for (Number& sum : of_lane) sum = sum + shuffle_xor(sum, bits);
    }
#pragma unroll
    for (Index i = 0; i < length; ++i) {
      if (lane() == 0) kept[i * warps] = of_lane[i];
    }
  }

  /// All but the diagonal.
  DEVICE static void add_tile(const Matrix& a, Index top, Index left, Shared& shared) {
    const auto rows = static_cast<int>(minimum<Index>(a.rows - top, side));
    const auto columns = static_cast<int>(minimum<Index>(a.rows - left, side));
    if (top != left && rows == side && columns == side)
      return add_tile(a, top, left, shared, [](int /*row*/, int /*column*/) { return true; });
    const int downward = a.above == 0 ? 1 : -1;
    const int least_distance = top == left ? 1 : -side;
    add_tile(a, top, left, shared, [=](int row, int column) {
      return row < rows && column < columns && (row - column) * downward >= least_distance;
    });
  }

  KERNEL(threads, 3) void run(const Product problem) {
    static_assert(threads == 2 * side);
    auto& shared = ptx::static_shared<Shared, 16>();
    const Matrix& a = problem.a;
    const Index top = ptx::block_index() * side;
    const Index left = Index{ptx::block_y()} * side;
    if (!is_stored(a, top, left) || equals(value_of<Number>(problem.alpha), 0)) return;

    // Half of the threads stand for the rows, and half for the columns.
    const int own = thread_index() % side;
    const bool is_for_row = thread_index() < side;
    const Index index = (is_for_row ? top : left) + own;
    // Conjugating a mirrored sum and its x saves doing so to every element.
    const bool is_hermitian = a.symmetry == Symmetry::hermitian;
    Number x{};
    if (index < a.rows) x = *address_of<Number>(problem.b, 0, index);
    (is_for_row ? shared.x_of_rows : shared.x_of_columns)[own] =
        conjugated_if(is_for_row && is_hermitian, x);
    ptx::sync_threads();
    add_tile(a, top, left, shared);
    ptx::sync_threads();

    if (index >= a.rows || (top == left && !is_for_row)) return;
    Number sum{};
    if (top == left || !is_for_row) sum = conjugated_if(is_hermitian, shared.column_sums[own]);
    if (top == left)
      sum = plus_product(sum, diagonal_element<Number>(a, 0, index), shared.x_of_columns[own]);
    if (is_for_row) {
#pragma unroll
      for (const auto& of_warp : shared.row_sums) sum = sum + of_warp[own];
    }
    store_whole(address_of<Number>(problem.c, 0, index, (is_for_row ? left : top) / side), sum);
  }
};

}  // namespace cublas_lazy::builtin
