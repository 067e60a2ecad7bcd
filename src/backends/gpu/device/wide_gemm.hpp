// GEMM in real and complex f64 on Hopper, on a persistent grid.
#pragma once

#include "src/backends/gpu/device/mainloop/wide.hpp"
#include "src/backends/gpu/device/persistent_gemm.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct WideConsumer {
  using Number = typename Config::Input;
  using Order = WideOrder<Number>;
  using Mainloop = WideMainloop<Config>;
  using Pipeline = typename Mainloop::Pipeline;
  static constexpr int down = Mainloop::down;
  static constexpr int across = Mainloop::across;
  using Totals = Number[across * down * 4];

  /// Straight from the registers, as 8 lanes hold 8 neighbouring rows.
  DEVICE static void write(const Totals& totals, const GemmArguments& product, const Tile& tile,
                           const Scaling<Number>& scaling, int first_row, int first_column) {
    using Stored = Aligned<Number, 1>;
    const int row = first_row + Order::line_of(thread_index() % 32 / 4);
    const int column = first_column + Order::line_of(thread_index() % 4 * 2);
    const Index pitch = product.c.leading_dimension;
    Number* own = matrix_of<Number>(product.c, tile.batch_of_c) + tile.row + row +
                  (tile.column + column) * pitch;
    const bool reads_c = !equals(scaling.beta, 0);
    const auto own_diagonal = static_cast<int>(tile.column + column - tile.row - row);
#pragma unroll
    for (int j = 0; j < 2 * across; ++j) {
      const int further = j / 2 * 8 + Order::line_of(j % 2);
      // These count rows from the thread's first.
      const int diagonal = own_diagonal + further;
      const int first = product.written == Written::lower ? diagonal : 0;
      int end = column + further < tile.columns ? tile.rows - row : 0;
      if (product.written == Written::upper) end = minimum(end, diagonal + 1);
      const auto as_meant = [&](int down_by, Number number) {
        return scaling.makes_diagonal_real && down_by == diagonal
                   ? from_real<Number>(real_part(number))
                   : number;
      };
      auto* places = reinterpret_cast<Stored*>(own + further * pitch);
      Stored before[2 * down] = {};
#pragma unroll
      for (int i = 0; i < 16 * down; i += 8) {
        if (reads_c && i >= first && i < end) before[i / 8] = places[i];
      }
#pragma unroll
      for (int i = 0; i < 16 * down; i += 8) {
        const Number sum = totals[(j / 2 * down + i / 16) * 4 + i / 8 % 2 * 2 + j % 2];
        const Number kept = scaling.beta * as_meant(i, before[i / 8].at[0]);
        if (i >= first && i < end)
          places[i] = {{as_meant(i, plus_product(kept, scaling.alpha, sum))}};
      }
    }
  }

  DEVICE static void consume_jobs(Jobs<Config>& jobs, const WarpgroupArguments& arguments,
                                  const Scaling<Number>& scaling, int warp,
                                  typename Pipeline::State& pipeline, const char* shared) {
    const GemmArguments& product = arguments.product;
    const Mainloop mainloop(arguments, warp, shared);
    const int first_row = Mainloop::first_row_of(warp);
    const int first_column = Mainloop::first_column_of(warp);
    ptx::wait_for_prior_grid();
    jobs.for_each(scaling.has_product, [&](const Job& job) {
      const Tile& tile = job.tile;
      const bool has_elements = first_row < tile.rows && first_column < tile.columns;
      typename Mainloop::Accumulators accumulators = {};
      mainloop.run(accumulators, tile, has_elements, pipeline);
      Totals totals;
#pragma unroll
      for (int i = 0; i < across * down * 4; ++i)
        totals[i] = RunningInMma<Number, Number>::total_of(accumulators[i / 4][i % 4], product);
      if (has_elements && gather_sums<Pipeline::consumer_warps>(totals, arguments, job, warp))
        write(totals, product, tile, scaling, first_row, first_column);
      jobs.look_ahead();
    });
  }
};

template <class Config>
struct WideGemm : PersistentGemm<Config, WideConsumer<Config>> {};

}  // namespace cublas_lazy::builtin
