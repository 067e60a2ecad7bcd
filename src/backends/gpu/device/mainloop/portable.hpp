// The mainloop without tensor cores. Each thread keeps its subtile of C in registers. Slices of A
// and B are double-buffered in shared memory: the next is fetched while this one is multiplied. In
// a small tile, groups of threads share each slice out along k.
#pragma once

#include "src/backends/gpu/device/mainloop/portable_operand.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct PortableMainloop {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  static constexpr int subtile_m = Config::subtile_m;
  static constexpr int subtile_n = Config::subtile_n;
  using Accumulators = Accumulator[subtile_n][subtile_m];

  static constexpr int threads_down = Config::tile_m / subtile_m;
  static constexpr int threads_across = Config::tile_n / subtile_n;
  static constexpr int group_size = threads_down * threads_across;
  static constexpr int groups = Config::threads / group_size;
  static constexpr int steps = Config::tile_k / groups;

  static constexpr int stages = 2;

  using A = PortableOperand<Input, Accumulator, Config::tile_m, Config::tile_k, Config::threads>;
  using B = PortableOperand<Input, Accumulator, Config::tile_n, Config::tile_k, Config::threads>;

  struct Stage {
    typename A::Slice a;
    typename B::Slice b;
  };

  // A warp is 8 threads by 4. For real numbers its lanes zigzag over two columns, so that
  // neighbours read the same vectors of shared memory. That slows complex ones.
  static constexpr int lanes_down = minimum(threads_down, 8);
  static constexpr int zigzag = A::planes == 1 ? 2 : 1;
  DEVICE static int group() { return thread_index() / group_size; }
  DEVICE static int across() {
    return thread_index() % zigzag +
           thread_index() / (zigzag * lanes_down) % (threads_across / zigzag) * zigzag;
  }
  DEVICE static int down() {
    return thread_index() / zigzag % lanes_down +
           thread_index() % group_size / (lanes_down * threads_across) * lanes_down;
  }

  /// A thread's rows, and its columns, come in fours that are spread evenly over the tile.
  DEVICE static int own_row(int index) {
    return (index / 4 * threads_down + down()) * 4 + index % 4;
  }
  DEVICE static int own_column(int index) {
    return (index / 4 * threads_across + across()) * 4 + index % 4;
  }

  /// A thread's numbers for one step along k.
  struct Fragments {
    Accumulator of_a[subtile_m];
    Accumulator of_b[subtile_n];

    DEVICE void read(const Stage& stage, int step) {
      const int k = group() * steps + step;
#pragma unroll
      for (int i = 0; i < subtile_m; i += 4) A::read(stage.a, k, own_row(i), &of_a[i]);
#pragma unroll
      for (int j = 0; j < subtile_n; j += 4) B::read(stage.b, k, own_column(j), &of_b[j]);
    }

    DEVICE void multiply(Accumulators& accumulators) {
      using Planar = Planes<Accumulator>;
      constexpr int reals_of_a = subtile_m * Planar::count;
#pragma unroll
      for (int index = 0; index < reals_of_a * subtile_n * Planar::count; ++index) {
        // In serpentine order, so that each product reuses a register of the one before.
        const int j = index / reals_of_a;
        const int i = j % 2 == 0 ? index % reals_of_a : reals_of_a - 1 - index % reals_of_a;
        const int plane_of_a = i / subtile_m;
        const int plane_of_b = j / subtile_n;
        const auto product = Planar::part(of_a[i % subtile_m], plane_of_a) *
                             Planar::part(of_b[j % subtile_n], plane_of_b);
        auto& sum =
            Planar::part(accumulators[j % subtile_n][i % subtile_m], plane_of_a ^ plane_of_b);
        sum = plane_of_a + plane_of_b == 2 ? sum - product : sum + product;
      }
    }
  };

  DEVICE static int clamped(Index k_left) {
    return static_cast<int>(minimum<Index>(k_left, Config::tile_k));
  }

  DEVICE static void run(Accumulators& accumulators, const GemmArguments& arguments,
                         const Tile& tile, Stage (&ring)[stages]) {
    A a(arguments.a, tile, tile.row, tile.rows, specialisation().a_is_e5m2);
    B b(arguments.b, tile, tile.column, tile.columns, specialisation().b_is_e5m2);
    Fragments fragments[2];
    const auto start_stage = [&](int stage) {
      a.store(ring[stage].a);
      b.store(ring[stage].b);
      ptx::sync_threads();
      fragments[0].read(ring[stage], 0);
      ptx::compiler_fence();
    };
    Index k_left = tile.depth;
    a.fetch(clamped(k_left));
    b.fetch(clamped(k_left));
    start_stage(0);
#pragma unroll 1
    for (int stage = 0; k_left > 0; stage ^= 1) {
      k_left -= Config::tile_k;
      a.fetch(clamped(k_left));
      b.fetch(clamped(k_left));
      // Few such blocks share a multiprocessor, and a slice is over before memory has answered.
      if (subtile_n == 8 && Config::tile_k >= 16 && k_left > 2 * Config::tile_k) {
        a.prefetch();
        b.prefetch();
      }
#pragma unroll
      for (int step = 0; step < steps; ++step) {
        if (step + 1 < steps) fragments[(step + 1) % 2].read(ring[stage], step + 1);
        if (step + 1 == steps) start_stage(stage ^ 1);
        fragments[step % 2].multiply(accumulators);
      }
    }
  }
};

}  // namespace cublas_lazy::builtin
