// The Hopper epilogue for a warp that holds 8 whole columns of a complex tile. A thread has one of
// them, and in it two neighbours of every 8 rows.
#pragma once

#include "src/backends/gpu/device/epilogue/staged.hpp"
#include "src/backends/gpu/device/ptx/warp.hpp"

namespace cublas_lazy::builtin {

template <int count>
DEVICE void write_complex_columns(const float (&accumulators)[count],
                                  const GemmArguments& arguments, const Tile& tile,
                                  const Scaling<Complex<float>>& scaling, int warp, char* buffer) {
  using Rectangle = Staged<Complex<float>, 32, 8, 40, 32>;
  const int lane = thread_index() % 32;
  auto* staged = reinterpret_cast<Complex<float>*>(buffer);
  Complex<float>* own = staged + (lane / 4 * Rectangle::pitch + lane % 4 * 2);
#pragma unroll 1
  for (int row = 0; row < tile.rows; row += Rectangle::rows) {
    ptx::sync_warp();
#pragma unroll
    for (int i = 0; i < count; i += 4) {
      if (i / 16 * Rectangle::rows != row) continue;
      // The two real parts come first.
      store_whole(own + i % 16 * Index{2},
                  Aligned<Complex<float>, 2>{{{accumulators[i], accumulators[i + 2]},
                                              {accumulators[i + 1], accumulators[i + 3]}}});
      // Or the compiler indexes the accumulators at run time, which puts them in local memory.
      ptx::compiler_fence();
    }
    ptx::sync_warp();
    write_staged<Complex<float>>(arguments, tile, scaling,
                                 Rectangle{staged, row, warp * Rectangle::columns});
  }
}

}  // namespace cublas_lazy::builtin
