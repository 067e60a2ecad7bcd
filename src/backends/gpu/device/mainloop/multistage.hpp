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
    next_ += is_k_major_   ? Layout<true, 1>::offset(leading_)
             : has_chunks_ ? Layout<false, chunk_length>::offset(leading_)
                           : Layout<false, 1>::offset(leading_);
  }

  /// Takes so many steps along k. The rest of the slice is zero, as is what lies past an edge.
  DEVICE void fetch(ptx::SharedAddress slice, int steps, bool is_whole) {
    if (is_k_major_) return copy<true, 1>(slice, steps, is_whole);
    if constexpr (planes == 1) {
      if (has_chunks_) return copy<false, chunk_length>(slice, steps, is_whole);
    }
    copy<false, 1>(slice, steps, is_whole);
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
  static constexpr int chunk_length = chunk_bytes / size;
  static constexpr int planes = Parts<Number>::count;
  static constexpr int pitch = PortableOperand<Number, Number, side, depth, threads>::pitch;

  /// Threads lie side by side over `width` numbers of a run. Each takes several pieces of it from
  /// one address. A transposing copy any wider would have bank conflicts.
  template <bool is_k_major, int length>
  struct Layout {
    static constexpr int width = is_k_major ? 8 : minimum(side, 32 * length);
    static constexpr int pieces = (is_k_major ? depth : side) / width;
    static constexpr int runs = is_k_major ? side : depth;
    static constexpr int runs_in_pass = threads * length / width;
    static_assert(runs % runs_in_pass == 0);

    DEVICE static int run() { return thread_index() * length / width; }
    DEVICE static int in_run() { return thread_index() * length % width; }
    DEVICE static Index offset(Index leading) { return run() * leading + in_run(); }
    DEVICE static int bytes_to(int run, int in_run) {
      return (is_k_major ? in_run * pitch + run : run * pitch + in_run) * size;
    }
  };

  template <bool is_k_major, int length>
  DEVICE void copy(ptx::SharedAddress slice, int steps, bool is_whole) {
    using Own = Layout<is_k_major, length>;
    const int run = Own::run();
    const int in_run = Own::in_run();
    const ptx::SharedAddress own = slice + Own::bytes_to(run, in_run);
    const int swap = planes == 2 && is_conjugated_ ? depth * pitch * size : 0;
    int runs[Own::pieces];
#pragma unroll
    for (int piece = 0; piece < Own::pieces; ++piece)
      runs[piece] = runs_inside<1>(is_k_major, lines_, steps, run, in_run + piece * Own::width);
    const Number* from = next_;
#pragma unroll
    for (int ahead = 0; ahead < Own::runs; ahead += Own::runs_in_pass) {
#pragma unroll
      for (int piece = 0; piece < Own::pieces; ++piece) {
        const int along = piece * Own::width;
        const bool reads = !is_whole    ? ahead < runs[piece]
                           : is_k_major ? ahead < lines_ - run
                                        : in_run + along < lines_;
        const ptx::SharedAddress to = own + Own::bytes_to(ahead, along);
        const auto* parts = reinterpret_cast<const char*>(from + along);
        ptx::cp_async_or_zero<length * size>(reads, to + swap, parts);
        if constexpr (planes == 2)
          ptx::cp_async_or_zero<size>(reads, to + depth * pitch * size - swap, parts + size);
      }
      ptx::advance(from, Own::runs_in_pass * leading_);
    }
    next_ = is_k_major ? next_ + steps : is_whole ? from : next_ + steps * leading_;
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
    Index unfetched = (tile.depth + tile_k - 1) >> __builtin_ctz(tile_k);
    const auto fetch_into = [&](int stage, int steps, bool is_whole) {
      const int offset = stage * int{sizeof(ring[0])};
      if (unfetched > 0) {
        a.fetch(ptx::shared_address(&ring[0].a) + offset, steps, is_whole);
        b.fetch(ptx::shared_address(&ring[0].b) + offset, steps, is_whole);
      }
      ptx::cp_async_commit_group();
      --unfetched;
    };
    typename Portable::Fragments fragments[2];
    const auto start_slice = [&](int stage) {
      ptx::cp_async_wait_group<stages - 2>();
      ptx::sync_threads();
      fragments[0].read(ring[stage], 0);
      ptx::compiler_fence();
    };
    // The short slice comes first, so that the loop need not look for the end of k.
    const int first_steps = static_cast<int>((tile.depth - 1) & (tile_k - 1)) + 1;
#pragma unroll 1
    for (int stage = 0; stage < stages - 1; ++stage)
      fetch_into(stage, stage == 0 ? first_steps : tile_k, false);
    start_slice(0);
#pragma unroll 1
    for (int stage = 0, idle = stages - 1; unfetched > 1 - stages;
         idle = stage, stage = after(stage)) {
      fetch_into(idle, tile_k, true);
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
