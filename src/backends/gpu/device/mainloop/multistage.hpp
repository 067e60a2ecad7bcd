// The mainloop of real and complex f32 on a card that has cp.async. It multiplies as the portable
// one does, but its slices come in the background, several ahead, and at any alignment in coalesced
// reads.
#pragma once

#include "src/backends/gpu/device/mainloop/portable.hpp"
#include "src/backends/gpu/device/mainloop/slice_edges.hpp"
#include "src/backends/gpu/device/ptx/cp_async.hpp"

namespace cublas_lazy::builtin {

/// Copies slices to the layout of a PortableOperand. Single numbers can be transposed on the way.
///
/// A copy cannot conjugate, but it can swap the parts, which gives i times the conjugate.
template <class Number, int side, int depth, int threads>
class MultistageOperand {
 public:
  DEVICE MultistageOperand(const GemmMatrix& matrix, const Tile& tile, Index first_line, int lines)
      : is_k_major_(matrix.is_k_major),
        is_conjugated_(matrix.is_conjugated),
        lines_(lines),
        leading_(matrix.leading_dimension) {
    next_ =
        matrix_of<Number>(matrix, tile.batch) +
        (is_k_major_ ? first_line * leading_ + tile.first_k : tile.first_k * leading_ + first_line);
    has_chunks_ =
        planes == 1 && !is_k_major_ && is_aligned<chunk_bytes>(next_, (leading_ | lines) * size);
    const int own = thread_index() * (has_chunks_ ? chunk_bytes / size : 1);
    next_ +=
        is_k_major_ ? own / depth * leading_ + own % depth : own / side * leading_ + own % side;
  }

  /// `k_left` counts from the start of the slice. Past an edge it is zero.
  DEVICE void fetch(const void* slice, int k_left) {
    if (is_k_major_) return copy<true, 1>(slice, k_left);
    if constexpr (planes == 1) {
      if (has_chunks_) return copy<false, chunk_bytes / size>(slice, k_left);
    }
    copy<false, 1>(slice, k_left);
  }

  /// Undoes the factor i.
  DEVICE Number corrected(Number sum) const {
    if constexpr (planes == 2) {
      if (is_conjugated_) return {sum.imaginary, -sum.real};
    }
    return sum;
  }

 private:
  static constexpr int size = sizeof(float);
  static constexpr int planes = Parts<Number>::count;
  static constexpr int pitch = PortableOperand<Number, Number, side, depth, threads>::pitch;

  template <bool is_k_major, int length>
  DEVICE void copy(const void* slice, int k_left) {
    constexpr int run_length = is_k_major ? depth : side;
    constexpr int runs_in_pass = threads * length / run_length;
    constexpr int passes = side * depth / length / threads;
    static_assert(runs_in_pass > 0 && passes > 0);
    const int run = thread_index() * length / run_length;
    const int in_run = thread_index() * length % run_length;
    const int runs = runs_inside<1>(is_k_major, lines_, k_left, run, in_run);
    const ptx::SharedAddress own =
        ptx::shared_address(slice) +
        (is_k_major ? in_run * pitch + run : run * pitch + in_run) * size;
    const int swap = planes == 2 && is_conjugated_ ? depth * pitch * size : 0;
    const Number* from = next_;
#pragma unroll
    for (int ahead = 0; ahead < passes * runs_in_pass; ahead += runs_in_pass) {
      const ptx::SharedAddress to = own + ahead * (is_k_major ? 1 : pitch) * size;
      const auto* parts = reinterpret_cast<const char*>(from);
      ptx::cp_async_or_zero<length * size>(ahead < runs, to + swap, parts);
      if constexpr (planes == 2)
        ptx::cp_async_or_zero<size>(ahead < runs, to + depth * pitch * size - swap, parts + size);
      ptx::advance(from, runs_in_pass * leading_);
    }
    next_ = is_k_major ? next_ + depth : from;
  }

  bool is_k_major_;
  bool is_conjugated_;
  bool has_chunks_;
  int lines_;
  Index leading_;
  const Number* next_;
};

template <class Config>
struct MultistageMainloop : PortableMainloop<Config> {
  using Number = typename Config::Input;
  using Portable = PortableMainloop<Config>;
  static constexpr int stages = Config::stages;
  static constexpr int tile_k = Config::tile_k;

  DEVICE static int after(int stage) { return stage + 1 < stages ? stage + 1 : 0; }

  DEVICE static void run(typename Portable::Accumulators& accumulators,
                         const GemmArguments& arguments, const Tile& tile,
                         typename Portable::Stage (&ring)[stages]) {
    MultistageOperand<Number, Config::tile_m, tile_k, Config::threads> a(arguments.a, tile,
                                                                         tile.row, tile.rows);
    MultistageOperand<Number, Config::tile_n, tile_k, Config::threads> b(arguments.b, tile,
                                                                         tile.column, tile.columns);
    Index unfetched = tile.depth;
    const auto fetch_into = [&](int stage) {
      if (unfetched > 0) {
        a.fetch(&ring[stage].a, Portable::clamped(unfetched));
        b.fetch(&ring[stage].b, Portable::clamped(unfetched));
      }
      ptx::cp_async_commit_group();
      unfetched -= tile_k;
    };
    typename Portable::Fragments fragments[2];
    const auto start_slice = [&](int stage) {
      ptx::cp_async_wait_group<stages - 2>();
      ptx::sync_threads();
      fragments[0].read(ring[stage], 0);
    };
#pragma unroll 1
    for (int stage = 0; stage < stages - 1; ++stage) fetch_into(stage);
    start_slice(0);
#pragma unroll 1
    for (int stage = 0, idle = stages - 1; unfetched > Index{1 - stages} * tile_k;
         idle = stage, stage = after(stage)) {
      fetch_into(idle);
#pragma unroll
      for (int step = 0; step < Portable::steps; ++step) {
        if (step + 1 < Portable::steps) fragments[(step + 1) % 2].read(ring[stage], step + 1);
        if (step + 1 == Portable::steps) start_slice(after(stage));
        fragments[step % 2].multiply(accumulators);
      }
    }
#pragma unroll
    for (int i = 0; i < Config::subtile_m * Config::subtile_n; ++i) {
      Number& sum = accumulators[i / Config::subtile_m][i % Config::subtile_m];
      sum = a.corrected(b.corrected(sum));
    }
  }
};

}  // namespace cublas_lazy::builtin
