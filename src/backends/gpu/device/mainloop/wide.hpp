// The mainloop of real and complex f64 on Hopper: mma, on the stages that TMA fills. No warp waits
// for another, so one reads its fragments while its neighbour multiplies.
#pragma once

#include "src/backends/gpu/device/mainloop/tma_ring.hpp"
#include "src/backends/gpu/device/mainloop/wide_fragment.hpp"

namespace cublas_lazy::builtin {

template <class Config>
class WideMainloop {
 public:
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
  static_assert(Config::subtile_n % Config::tile_k == 0);
  using Accumulators = typename RunningInMma<Number, Number>::Sum[across * down][4];

  DEVICE static int first_row_of(int warp) { return warp % warps_down * Config::subtile_m; }
  DEVICE static int first_column_of(int warp) { return warp / warps_down * Config::subtile_n; }

  DEVICE WideMainloop(const WarpgroupArguments& arguments, int warp, const char* shared)
      : arguments_(arguments),
        shared_(shared),
        first_row_(first_row_of(warp)),
        a_(arguments.product.a.is_k_major, first_row_),
        b_(arguments.product.b.is_k_major, first_column_of(warp)) {}

  /// A warp that has no elements only keeps the ring turning.
  DEVICE void run(Accumulators& accumulators, const Tile& tile, bool has_elements,
                  typename Pipeline::State& pipeline) const {
    const auto as_it_is = [](HalfSlice& /*half*/, int /*k*/) {};
    if (!has_structured_a<Config>())
      return multiply_slices(accumulators, a_, tile, has_elements, pipeline, as_it_is);
    const Structure& structure = arguments_.product.a_structure;
    for_each_segment<Config>(structure, tile, [&](const Segment& segment) {
      const Reader a(arguments_.product.a.is_k_major != segment.is_mirror, first_row_);
      if (!segment.is_on_diagonal)
        return multiply_slices(accumulators, a, segment.tile, has_elements, pipeline, as_it_is);
      const DiagonalMask<Number> mask(structure, segment);
      const int start = static_cast<int>(segment.tile.first_k - tile.row) - first_row_;
      multiply_slices(accumulators, a, segment.tile, has_elements, pipeline,
                      [&](HalfSlice& half, int k) { half.apply(mask, start + k); });
      if (segment.is_mirror && structure.symmetry == Symmetry::hermitian) conjugate_a(accumulators);
    });
  }

 private:
  /// Reads a warp's lines of one input. Every 128 bytes' worth of lines is a square of elements,
  /// whichever way the input lies.
  class Reader {
   public:
    DEVICE Reader(bool is_k_major, int first_line)
        : is_k_major_(is_k_major),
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
      for (int j = 0; j < (across + 1) / 2; ++j)
        columns[j] = b.fragment(shared + pipeline.offset_of(1), j * 16, half * steps_in_half);
#pragma unroll
      for (int i = 0; i < down; ++i)
        rows[i] = a.fragment(shared + pipeline.offset_of(0), i * 16, half * steps_in_half);
    }

    /// Its first k lies so far right of the diagonal, in the warp's first row.
    DEVICE void apply(const DiagonalMask<Number>& mask, int start) {
      const int own =
          start + Order::k_of_lane(thread_index() % 4) - Order::line_of(thread_index() % 32 / 4);
#pragma unroll
      for (int i = 0; i < down * 2 * steps_in_half; ++i) {
        const int fragment = i / (2 * steps_in_half);
        const int at = i % (2 * steps_in_half);
        Number& number = rows[fragment].at[at];
        number = mask.meant_by(number, own + Order::k_of_step(at / 2) - fragment * 16 - at % 2 * 8);
      }
    }

    DEVICE void add_to(Accumulators& accumulators) const {
#pragma unroll
      for (int i = 0; i < down * across; ++i) {
        const int j = i % across;
        multiply(accumulators[j * down + i / across], rows[i / across], columns[j / 2], j % 2);
      }
    }

    Loaded rows[down];
    Loaded columns[(across + 1) / 2];
  };

  /// Calls `amend` with each half of a slice that it has read, and with that one's first k.
  template <class Amend>
  DEVICE void multiply_slices(Accumulators& accumulators, const Reader& a, const Tile& tile,
                              bool has_elements, typename Pipeline::State& pipeline,
                              Amend amend) const {
    // With one warp for each tensor core, no neighbour multiplies while it reads.
    constexpr bool reads_ahead = consumer_warps <= 4;
    const auto depth = static_cast<int>(tile.depth);
    if (!has_elements) return Pipeline::pass_over(arguments_, depth, pipeline);
    HalfSlice halves[2] = {};
    const auto start_slice = [&] {
      pipeline.full().wait(pipeline.phase());
      halves[0].read(a, b_, pipeline, shared_, 0);
    };
    if (reads_ahead && depth > 0) start_slice();
#pragma unroll 1
    for (int left = depth; left > 0; left -= Config::tile_k) {
      const auto add = [&](int half) {
        amend(halves[half], depth - left + Order::k_of_step(half * steps_in_half));
        halves[half].add_to(accumulators);
      };
      if (!reads_ahead) start_slice();
      const ptx::Mbarrier empty = pipeline.empty();
      halves[1].read(a, b_, pipeline, shared_, 1);
      add(0);
      if (!reads_ahead) add(1);
      pipeline.advance();
      if (reads_ahead && left > Config::tile_k) start_slice();
      if (reads_ahead) add(1);
      ptx::sync_warp();
      Pipeline::release(arguments_, empty);
    }
  }

  /// In all the terms so far.
  DEVICE static void conjugate_a(Accumulators& accumulators) {
    if constexpr (Order::is_complex) {
#pragma unroll
      for (int i = 0; i < across * down * 4; ++i) {
        ComplexSums& sums = accumulators[i / 4][i % 4];
        sums = {conjugated_if(true, sums.by_real), conjugated_if(true, sums.by_imaginary)};
      }
    }
  }

  const WarpgroupArguments& arguments_;
  const char* shared_;
  int first_row_;
  Reader a_;
  Reader b_;
};

}  // namespace cublas_lazy::builtin
