// Writes the sums of a warp that has a few rows of C: 64 bytes in each column, of which a thread
// has 8 in two of every 8 columns.
#pragma once

#include "src/builtin/device/warpgroup_output.hpp"

namespace cublas_lazy::builtin {

/// The thread's two floats in its `index`th column.
template <class Sum, int count>
DEVICE auto run_of(const float (&sums)[count], int index) {
  const int first = index / 2 * 4 + index % 2;
  return same_bits<Pack<Sum, 8 / sizeof(Sum)>>(Pair<float>{sums[first], sums[first + 2]});
}

/// Past the thread's first column.
DEVICE constexpr int column_of_run(int index) { return index / 2 * 8 + index % 2; }

/// For beta 0 and a C in which runs are whole and aligned.
template <class Sum, int count>
DEVICE void write_rows_directly(const float (&sums)[count], Sum* own, Index pitch, int columns,
                                Sum alpha) {
#pragma unroll
  for (int i = 0; i < count / 2; ++i) {
    auto run = run_of<Sum>(sums, i);
#pragma unroll
    for (Sum& sum : run.at) sum = alpha * sum;
    if (column_of_run(i) < columns)
      *reinterpret_cast<Pack<float, 2>*>(own + column_of_run(i) * pitch) =
          same_bits<Pack<float, 2>>(run);
  }
}

template <class Sum, int count>
DEVICE void write_rows(const float (&sums)[count], const GemmArguments& arguments, const Tile& tile,
                       const Scaling<Sum>& scaling, int warp, char* room) {
  using Output = Staged<Sum, 64 / sizeof(Sum), 32, 80 / sizeof(Sum), 32>;
  constexpr int run_length = 8 / sizeof(Sum);
  const int first_row = warp * Output::rows;
  const int own_row = thread_index() % 32 / 4 * run_length;
  const int own_column = thread_index() % 4 * 2;
  const Index pitch = arguments.c.leading_dimension;
  Sum* c = matrix_of<Sum>(arguments.c, tile.member_of_c) + tile.row + tile.column * pitch;
  if (equals(scaling.beta, 0) && tile.rows % run_length == 0 &&
      is_aligned<8>(c, pitch * Index{sizeof(Sum)})) {
    const int columns = first_row + own_row < tile.rows ? tile.columns - own_column : 0;
    return write_rows_directly(sums, c + first_row + own_row + own_column * pitch, pitch, columns,
                               scaling.alpha);
  }
  Sum* own = reinterpret_cast<Sum*>(room) + (own_column * Output::pitch + own_row);
#pragma unroll 1
  for (int column = 0; column < tile.columns; column += Output::columns) {
    wait_for_warp();
#pragma unroll
    for (int i = 0; i < count / 2; ++i) {
      if (column_of_run(i) / Output::columns * Output::columns != column) continue;
      *reinterpret_cast<Pack<float, 2>*>(own + column_of_run(i) % Output::columns * Output::pitch) =
          same_bits<Pack<float, 2>>(run_of<Sum>(sums, i));
      // Else the compiler indexes the sums at run time, and so keeps them in local memory.
      keep_in_place();
    }
    wait_for_warp();
    write_staged<Sum>(arguments, tile, scaling,
                      Output{reinterpret_cast<Sum*>(room), first_row, column});
  }
}

}  // namespace cublas_lazy::builtin
