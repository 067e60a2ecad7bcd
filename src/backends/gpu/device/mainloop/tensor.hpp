// The multistage mainloop of mma. While one step along k is multiplied, ldmatrix loads the next
// step's fragments, and cp.async fills the later stages.
#pragma once

#include "src/backends/gpu/device/mainloop/tensor_operand.hpp"
#include "src/backends/gpu/device/mainloop/wide_operand.hpp"

namespace cublas_lazy::builtin {

template <class Config, bool is_a, bool is_wide = __is_same(RealOf<typename Config::Input>, double)>
struct OperandOf {
  using Type =
      TensorOperand<typename Config::Input, is_a,
                    is_a ? Config::a_is_k_major : Config::b_is_k_major,
                    is_a ? Config::tile_m : Config::tile_n, Config::tile_k, Config::threads>;
};

template <class Config, bool is_a>
struct OperandOf<Config, is_a, true> {
  using Type = WideOperand<typename Config::Input, is_a ? Config::tile_m : Config::tile_n,
                           Config::tile_k, Config::threads>;
};

template <class Config>
struct TensorMainloop {
  using Input = typename Config::Input;
  static constexpr int tile_k = Config::tile_k;
  static constexpr int stages = Config::stages;
  using A = typename OperandOf<Config, true>::Type;
  using B = typename OperandOf<Config, false>::Type;

  // A warp's subtile, in fragments of 16 lines.
  static constexpr int fragments_down = Config::subtile_m / 16;
  static constexpr int fragments_across = Config::subtile_n / 16;
  using Sums = RunningInMma<Input, typename Config::Accumulator>;
  using Accumulators = typename Sums::Sum[fragments_down][2 * fragments_across][4];

  // In a small tile of f64, groups of warps share each slice out along k.
  static constexpr int warps_down = Config::tile_m / Config::subtile_m;
  static constexpr int warps_across = Config::tile_n / Config::subtile_n;
  static constexpr int groups = Config::threads / 32 / warps_down / warps_across;
  static_assert(groups == 1 || tile_k * sizeof(Input) / groups % 128 == 0);

  static constexpr int stage_bytes = A::slice_bytes + B::slice_bytes;
  static constexpr int steps = tile_k / groups / A::step_depth;
  static_assert(steps % 2 == 0);

  DEVICE static int warp() { return thread_index() / 32; }
  DEVICE static int group() { return groups > 1 ? warp() / warps_down / warps_across : 0; }
  DEVICE static int first_row() { return warp() % warps_down * Config::subtile_m; }
  DEVICE static int first_column() {
    return warp() / warps_down % warps_across * Config::subtile_n;
  }

  struct Fragments {
    typename A::Loaded of_a[fragments_down];
    typename B::Loaded of_b[fragments_across];

    DEVICE void read(const A& a, const B& b, const char* stage, int step) {
#pragma unroll
      for (int i = 0; i < fragments_down; ++i)
        of_a[i] = a.fragment(stage, first_row(), i * 16, step);
#pragma unroll
      for (int j = 0; j < fragments_across; ++j)
        of_b[j] = b.fragment(stage + A::slice_bytes, first_column(), j * 16, step);
    }

    DEVICE void add_to(Accumulators& accumulators) const {
#pragma unroll
      for (int j = 0; j < 2 * fragments_across; ++j) {
#pragma unroll
        for (int i = 0; i < fragments_down; ++i) {
          if constexpr (__is_same(Input, Bfloat16) && Config::a_is_k_major &&
                        Config::b_is_k_major) {
            multiply_and_promote_if_asked(accumulators[i][j], of_a[i], of_b[j / 2], j % 2);
          } else {
            multiply(accumulators[i][j], of_a[i], of_b[j / 2], j % 2);
          }
        }
      }
    }
  };

  /// A short k touches only the stages that it fills, so its launch need not allocate the others.
  DEVICE static void run(Accumulators& accumulators, const GemmArguments& arguments,
                         const Tile& tile, char* shared) {
    A a(arguments.a, tile, tile.row, tile.rows);
    B b(arguments.b, tile, tile.column, tile.columns);
    if constexpr (groups > 1) {
      a.skip(group() * tile_k / groups);
      b.skip(group() * tile_k / groups);
    }
    Fragments fragments[2];
    constexpr Index lead = Index{stages - 1} * tile_k;
    int stage = 0;
#pragma unroll 1
    for (Index unfetched = tile.depth; unfetched > -lead; unfetched -= tile_k) {
      const int k_left = static_cast<int>(minimum<Index>(unfetched, tile_k + word_bytes));
      a.fetch(shared + stage, k_left);
      b.fetch(shared + stage + A::slice_bytes, k_left);
      ptx::cp_async_commit_group();
      stage = stage + stage_bytes < stages * stage_bytes ? stage + stage_bytes : 0;
      const auto start_next_slice = [&] {
        ptx::cp_async_wait_group<stages - 2>();
        ptx::sync_threads();
        const bool wraps =
            stage + stage_bytes == stages * stage_bytes || unfetched + lead <= tile_k;
        fragments[0].read(a, b, shared + (wraps ? 0 : stage + stage_bytes), 0);
      };
      // The prologue only fills the pipeline.
      if (unfetched + lead > tile.depth) {
        if (stage == (stages - 1) * stage_bytes) start_next_slice();
        continue;
      }
#pragma unroll
      for (int step = 0; step < steps; ++step) {
        if (step + 1 < steps) fragments[(step + 1) % 2].read(a, b, shared + stage, step + 1);
        if (step + 1 == steps) start_next_slice();
        fragments[step % 2].add_to(accumulators);
      }
    }
  }
};

}  // namespace cublas_lazy::builtin
