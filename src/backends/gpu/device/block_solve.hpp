// A solve with a lower triangle of a few warps' height. The triangle passes through shared memory,
// a panel at a time, and each warp keeps a few columns of the right side in registers.
#pragma once

#include "src/backends/gpu/device/small_solve.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct BlockSolve {
  using Number = typename Config::Input;
  static constexpr int threads = vector_threads;
  static constexpr int warps = threads / 32;
  static constexpr int height = Config::tile_n;
  /// A lane has every 32nd row.
  static constexpr int slots = height / 32;

  struct Shared {
    Number panel[32][height + 1];
    Number inverses[height];
  };

  DEVICE static int lane() { return thread_index() % 32; }

  /// A thread's share of a panel, on its way to shared memory.
  class Fetched {
   public:
    DEVICE explicit Fetched(const Matrix& a) {
      const bool by_columns = a.row_step == 1 || a.row_step == -1;
      row_ = by_columns ? lane() : thread_index() / warps;
      column_ = by_columns ? thread_index() / 32 : thread_index() % warps;
    }

    template <int panel>
    DEVICE void fetch(const Matrix& a, Index batch) {
#pragma unroll
      for (int slot = panel; slot < slots; ++slot) {
        Strip<Number, 32 / warps>(a, batch, slot * 32 + row_, panel * 32 + column_, warps)
            .fetch(elements_[slot]);
      }
    }

    template <int panel>
    DEVICE void stage(Shared& shared, bool is_conjugated) const {
#pragma unroll
      for (int slot = panel; slot < slots; ++slot) {
#pragma unroll
        for (int i = 0; i < 32 / warps; ++i) {
          shared.panel[column_ + i * warps][slot * 32 + row_] =
              conjugated_if(is_conjugated, elements_[slot][i]);
        }
      }
    }

   private:
    int row_;
    int column_;
    Number elements_[slots][32 / warps];
  };

  template <int panel, int columns>
  DEVICE static void substitute(Number (&x)[slots][columns], const Shared& shared, int width) {
#pragma unroll 1
    for (int j = 0; j < width; ++j) {
      const Number inverse = shared.inverses[panel * 32 + j];
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        const Number solved = shuffle<32>(inverse * x[panel][c], j);
#pragma unroll
        for (int slot = panel; slot < slots; ++slot) {
          const Number rest =
              plus_product(x[slot][c], -shared.panel[j][slot * 32 + lane()], solved);
          if (slot > panel || lane() > j) x[slot][c] = rest;
        }
      }
    }
  }

  template <int columns>
  DEVICE static void solve(const Solve& problem, Index batch, Index first_column) {
    auto& shared = ptx::static_shared<Shared, 16>();
    const auto order = static_cast<int>(problem.a.rows);
    const auto alpha = value_of<Number>(problem.alpha);
    first_column += Index{thread_index() / 32} * columns;
    const auto side = [&](int slot) {
      return Strip<Number, columns>(problem.b, batch, slot * 32 + lane(), first_column, 1);
    };
    Fetched fetched(problem.a);
    fetched.template fetch<0>(problem.a, batch);
    Number x[slots][columns];
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) side(slot).fetch(x[slot]);
    if (thread_index() < order)
      shared.inverses[thread_index()] =
          reciprocal(diagonal_element<Number>(problem.a, batch, thread_index()));
#pragma unroll
    for (int i = 0; i < slots * columns; ++i)
      x[i / columns][i % columns] = scaled_side(problem, alpha, x[i / columns][i % columns]);

    unrolled<slots>([&](auto index) {
      constexpr int panel = decltype(index){};
      if (panel * 32 >= order) return;
      if (panel > 0) ptx::sync_threads();
      fetched.template stage<panel>(shared, problem.a.is_conjugated);
      ptx::sync_threads();
      if (panel * 32 + 32 < order) fetched.template fetch<panel + 1>(problem.a, batch);
      if (first_column >= problem.b.columns) return;
      substitute<panel>(x, shared, minimum(order - panel * 32, 32));
      const Number inverse = shared.inverses[minimum(panel * 32 + lane(), order - 1)];
#pragma unroll
      for (Number& element : x[panel]) element = equals(alpha, 0) ? Number{} : inverse * element;
      side(panel).store(x[panel]);
    });
  }

  KERNEL(threads, Config::resident_blocks) void run(const Solve problem) {
    const Index blocks = (problem.b.columns - 1) / solved_columns_in_block + 1;
    const Index batch = ptx::block_index() / blocks;
    const Index first_column = (ptx::block_index() - batch * blocks) * solved_columns_in_block;
    if (problem.b.columns - first_column <= warps) return solve<1>(problem, batch, first_column);
    solve<solved_columns_in_block / warps>(problem, batch, first_column);
  }
};

}  // namespace cublas_lazy::builtin
