// The Hopper epilogue for a warp that holds a few whole rows of the tile: 64 bytes of each column.
// A thread has 8 of those bytes, in two of every 8 columns.
#pragma once

#include "src/backends/gpu/device/epilogue/staged.hpp"
#include "src/backends/gpu/device/ptx/warp.hpp"

namespace cublas_lazy::builtin {

/// The thread's two floats in its `index`th column.
template <class Accumulator, int count>
DEVICE auto vector_of(const float (&accumulators)[count], int index) {
  const int first = index / 2 * 4 + index % 2;
  return bit_cast<Aligned<Accumulator, 8 / sizeof(Accumulator)>>(
      Complex<float>{accumulators[first], accumulators[first + 2]});
}

/// Counted from the thread's first column.
DEVICE constexpr int column_of_vector(int index) { return index / 2 * 8 + index % 2; }

/// For beta 0 and a C in which the vectors are whole and aligned.
template <class Accumulator, int count>
DEVICE void write_rows_directly(const float (&accumulators)[count], Accumulator* own, Index pitch,
                                int columns, Accumulator alpha) {
#pragma unroll
  for (int i = 0; i < count / 2; ++i) {
    auto vector = vector_of<Accumulator>(accumulators, i);
#pragma unroll
    for (Accumulator& sum : vector.at) sum = alpha * sum;
    if (column_of_vector(i) < columns) store_whole(own + column_of_vector(i) * pitch, vector);
  }
}

template <class Accumulator, int count>
DEVICE void write_rows(const float (&accumulators)[count], const GemmArguments& arguments,
                       const Tile& tile, const Scaling<Accumulator>& scaling, int warp,
                       char* buffer) {
  using Rectangle = Staged<Accumulator, 64 / sizeof(Accumulator), 32, 80 / sizeof(Accumulator), 32>;
  constexpr int vector_length = 8 / sizeof(Accumulator);
  const int first_row = warp * Rectangle::rows;
  const int own_row = thread_index() % 32 / 4 * vector_length;
  const int own_column = thread_index() % 4 * 2;
  const Index pitch = arguments.c.leading_dimension;
  Accumulator* c =
      matrix_of<Accumulator>(arguments.c, tile.batch_of_c) + tile.row + tile.column * pitch;
  if (!specialisation().is_fused &&
      (specialisation().is_regular || (equals(scaling.beta, 0) && tile.rows % vector_length == 0 &&
                                       is_aligned<8>(c, pitch * Index{sizeof(Accumulator)})))) {
    const int columns = first_row + own_row < tile.rows ? tile.columns - own_column : 0;
    return write_rows_directly(accumulators, c + first_row + own_row + own_column * pitch, pitch,
                               columns, scaling.alpha);
  }
  Accumulator* own =
      reinterpret_cast<Accumulator*>(buffer) + (own_column * Rectangle::pitch + own_row);
#pragma unroll 1
  for (int column = 0; column < tile.columns; column += Rectangle::columns) {
    ptx::sync_warp();
#pragma unroll
    for (int i = 0; i < count / 2; ++i) {
      if (column_of_vector(i) / Rectangle::columns * Rectangle::columns != column) continue;
      *reinterpret_cast<Vector<float, 2>*>(own + column_of_vector(i) % Rectangle::columns *
                                                     Rectangle::pitch) =
          bit_cast<Vector<float, 2>>(vector_of<Accumulator>(accumulators, i));
      // Or the compiler indexes the accumulators at run time, which puts them in local memory.
      ptx::compiler_fence();
    }
    ptx::sync_warp();
    write_staged<Accumulator>(arguments, tile, scaling,
                              Rectangle{reinterpret_cast<Accumulator*>(buffer), first_row, column});
  }
}

}  // namespace cublas_lazy::builtin
