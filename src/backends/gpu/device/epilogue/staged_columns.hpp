// How a warp that holds whole columns of a tile passes them through its own buffer, a rectangle of
// rows at a time.
#pragma once

#include "src/backends/gpu/device/epilogue/staged.hpp"
#include "src/backends/gpu/device/ptx/warp.hpp"

namespace cublas_lazy::builtin {

/// A thread has `count` sums, 16 of them in each rectangle. `stage(i)` puts `at_once` of them, from
/// the `i`th, in the buffer.
template <class Input, class Rectangle, int count, int at_once, class Accumulator, class Stage>
DEVICE void write_columns_staged(const GemmArguments& arguments, const Tile& tile,
                                 const Scaling<Accumulator>& scaling, int first_column,
                                 const Accumulator* buffer, Stage stage) {
#pragma unroll 1
  for (int row = 0; row < tile.rows; row += Rectangle::rows) {
    ptx::sync_warp();
#pragma unroll
    for (int i = 0; i < count; i += at_once) {
      if (i / 16 * Rectangle::rows != row) continue;
      stage(i);
      // Or the compiler indexes the accumulators at run time, which puts them in local memory.
      ptx::compiler_fence();
    }
    ptx::sync_warp();
    write_staged<Input>(arguments, tile, scaling, Rectangle{buffer, row, first_column});
  }
}

}  // namespace cublas_lazy::builtin
