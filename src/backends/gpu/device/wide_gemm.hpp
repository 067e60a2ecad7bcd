// GEMM in real and complex f64 on Hopper: mma, on the stages that TMA fills. No warp waits for
// another, so one reads its fragments while its neighbour multiplies.
#pragma once

#include "src/backends/gpu/device/mainloop/wide_fragment.hpp"
#include "src/backends/gpu/device/persistent_gemm.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct WideConsumer {
  using Number = typename Config::Input;
  using Order = WideOrder<Number>;
  static constexpr int steps_in_half = Config::tile_k / 8;
  using Loaded = WideFragment<Number, 2 * steps_in_half>;
  static constexpr int size = sizeof(Number);
  static constexpr int warps_down = Config::tile_m / Config::subtile_m;
  static constexpr int consumer_warps = warps_down * Config::tile_n / Config::subtile_n;
  using Pipeline = TmaRing<Config, consumer_warps, 0>;

  // A warp's subtile, in products of 16 by 8.
  static constexpr int down = Config::subtile_m / 16;
  static constexpr int across = Config::subtile_n / 8;
  using Accumulators = typename Running<Number>::Sum[across * down][4];
  using Totals = Number[across * down * 4];

  /// Reads a warp's lines of one input. Every 128 bytes' worth of lines is a square of elements,
  /// whichever way the input lies.
  class Reader {
   public:
    DEVICE Reader(const GemmMatrix& matrix, int first_line)
        : is_k_major_(matrix.is_k_major),
          own_(first_line * box_line_bytes + place_of(Order::line_of(thread_index() % 32 / 4),
                                                      Order::k_of_lane(thread_index() % 4))) {}

    /// 16 lines, in half of a slice.
    DEVICE Loaded fragment(const char* boxes, int first_line, int first_step) const {
      Loaded loaded;
#pragma unroll
      for (int i = 0; i < 2 * steps_in_half; ++i) {
        const int line = first_line + i % 2 * 8;
        const int in_square = line % Config::tile_k;
        const int at = (own_ ^ place_of(in_square, Order::k_of_step(first_step + i / 2))) +
                       (line - in_square) * box_line_bytes;
        __builtin_memcpy(&loaded.at[i], __builtin_assume_aligned(boxes + at, size), size);
      }
      return loaded;
    }

   private:
    /// The place of a sum of lines and of ks that does not carry is the XOR of their places.
    DEVICE int place_of(int line, int k) const {
      const auto swizzled = [](int row, int along) {
        return row * box_line_bytes + (along * size ^ row % 8 * chunk_bytes);
      };
      return is_k_major_ ? swizzled(line, k) : swizzled(k, line);
    }

    bool is_k_major_;
    int own_;
  };

  struct HalfSlice {
    DEVICE void read(const Reader& a, const Reader& b, const typename Pipeline::State& pipeline,
                     const char* shared, int half) {
#pragma unroll
      for (int j = 0; j < across / 2; ++j)
        columns[j] = b.fragment(shared + pipeline.offset_of(1), j * 16, half * steps_in_half);
#pragma unroll
      for (int i = 0; i < down; ++i)
        rows[i] = a.fragment(shared + pipeline.offset_of(0), i * 16, half * steps_in_half);
    }

    DEVICE void add_to(Accumulators& accumulators) const {
#pragma unroll
      for (int i = 0; i < down * across; ++i) {
        const int j = i % across;
        multiply(accumulators[j * down + i / across], rows[i / across], columns[j / 2], j % 2);
      }
    }

    Loaded rows[down];
    Loaded columns[across / 2];
  };

  DEVICE static void mainloop(Accumulators& accumulators, const WarpgroupArguments& arguments,
                              const Reader& a, const Reader& b, int depth, bool has_elements,
                              typename Pipeline::State& pipeline, const char* shared) {
    // With one warp for each tensor core, no neighbour multiplies while it reads.
    constexpr bool reads_ahead = consumer_warps <= 4;
    HalfSlice halves[2] = {};
    const auto start_slice = [&] {
      pipeline.full().wait(pipeline.phase());
      halves[0].read(a, b, pipeline, shared, 0);
    };
    if (reads_ahead && depth > 0) start_slice();
#pragma unroll 1
    for (int left = depth; left > 0; left -= Config::tile_k) {
      if (!reads_ahead) start_slice();
      const ptx::Mbarrier empty = pipeline.empty();
      if (has_elements) {
        halves[1].read(a, b, pipeline, shared, 1);
        halves[0].add_to(accumulators);
        if (!reads_ahead) halves[1].add_to(accumulators);
      }
      pipeline.advance();
      if (reads_ahead && left > Config::tile_k) start_slice();
      if (reads_ahead && has_elements) halves[1].add_to(accumulators);
      ptx::sync_warp();
      Pipeline::release(arguments, empty);
    }
  }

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

  DEVICE static void consume_jobs(const WarpgroupArguments& arguments,
                                  const Scaling<Number>& scaling, int warp,
                                  typename Pipeline::State& pipeline, const char* shared) {
    const GemmArguments& product = arguments.product;
    const int first_row = warp % warps_down * Config::subtile_m;
    const int first_column = warp / warps_down * Config::subtile_n;
    const Reader a(product.a, first_row);
    const Reader b(product.b, first_column);
    for_each_job_of_block<Config>(arguments, [&](const Job& job) {
      const Tile& tile = job.tile;
      ptx::wait_for_prior_grid();
      const bool has_elements = first_row < tile.rows && first_column < tile.columns;
      Accumulators accumulators = {};
      mainloop(accumulators, arguments, a, b,
               scaling.has_product ? static_cast<int>(tile.depth) : 0, has_elements, pipeline,
               shared);
      Totals totals;
#pragma unroll
      for (int i = 0; i < across * down * 4; ++i)
        totals[i] = Running<Number>::total_of(accumulators[i / 4][i % 4], product);
      if (has_elements && gather_sums<consumer_warps>(totals, arguments, job, warp))
        write(totals, product, tile, scaling, first_row, first_column);
    });
  }
};

template <class Config>
struct WideGemm : PersistentGemm<Config, WideConsumer<Config>> {};

}  // namespace cublas_lazy::builtin
