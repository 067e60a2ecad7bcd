// The Hopper epilogue for a warp that holds 8 whole columns of a complex tile. A thread has one of
// them, and in it two neighbours of every 8 rows.
#pragma once

#include "src/backends/gpu/device/epilogue/staged_columns.hpp"

namespace cublas_lazy::builtin {

template <int count>
DEVICE void write_complex_columns(const float (&accumulators)[count],
                                  const GemmArguments& arguments, const Tile& tile,
                                  const Scaling<Complex<float>>& scaling, int warp, char* buffer) {
  using Rectangle = Staged<Complex<float>, 32, 8, 40, 32>;
  const int lane = thread_index() % 32;
  auto* staged = reinterpret_cast<Complex<float>*>(buffer);
  Complex<float>* own = staged + (lane / 4 * Rectangle::pitch + lane % 4 * 2);
  write_columns_staged<Complex<float>, Rectangle, count, 4>(
      arguments, tile, scaling, warp * Rectangle::columns, staged, [&](int i) {
        // The two real parts come first.
        store_whole(own + i % 16 * Index{2},
                    Aligned<Complex<float>, 2>{{{accumulators[i], accumulators[i + 2]},
                                                {accumulators[i + 1], accumulators[i + 3]}}});
      });
}

}  // namespace cublas_lazy::builtin
