// What a Hopper kernel loads before a tile's mainloop, so that its epilogue need not wait for it.
#pragma once

#include "src/backends/gpu/device/epilogue/fused.hpp"
#include "src/backends/gpu/device/ptx/warp.hpp"

namespace cublas_lazy::builtin {

DEVICE void prefetch_tile(const SideOperand& matrix, int element_bytes, const Tile& tile,
                          int threads) {
#pragma unroll 1
  for (int column = thread_index() / 2; column < tile.columns; column += threads / 2) {
    const Index start =
        tile.batch * matrix.batch_step + tile.row + (tile.column + column) * matrix.step;
    const char* first = static_cast<const char*>(matrix.data) + start * element_bytes;
#pragma unroll 1
    for (int byte = thread_index() % 2 * 128; byte < tile.rows * element_bytes; byte += 256)
      ptx::prefetch_to_l2(first + byte);
  }
}

/// Fetches the matrices that the epilogue reads into L2.
template <class Accumulator>
DEVICE void prefetch_for_epilogue(const GemmArguments& arguments, const Tile& tile, int threads,
                                  bool reads_c) {
  const Specialisation how = specialisation();
  const int bytes = how.is_fused ? size_of(static_cast<Type>(how.c_type))
                    : arguments.c_storage == Storage::as_accumulator ? sizeof(Accumulator)
                                                                     : 2;
  if (reads_c && !how.is_regular && !arguments.c.is_pointer_array)
    prefetch_tile(arguments.epilogue.c, bytes, tile, threads);
  if (static_cast<Activation>(how.activation) == Activation::gelu_gradient)
    prefetch_tile(arguments.epilogue.aux, bytes, tile, threads);
}

/// A bias alone is added in registers, which keeps the stores by TMA. The lanes of a warp hold the
/// tile's rows of it in turn.
template <class Config>
class BiasInRegisters {
  using Accumulator = typename Config::Accumulator;
  using Held =
      StoredVector<typename FusedTypes<typename Config::Input, Accumulator>::OfBias, float, 1>;
  static constexpr bool is_possible = __is_same(Accumulator, float);
  static constexpr int in_a_lane = Config::subtile_m / 32;

 public:
  DEVICE BiasInRegisters(const Epilogue& epilogue, const Tile& tile) {
    if (!is_wanted()) return;
    const int lane = thread_index() % 32;
    const Index bytes = size_of(type());
    const char* first = ptx::in_global_memory(static_cast<const char*>(epilogue.bias.data)) +
                        (tile.batch * epilogue.bias.batch_step + tile.row + lane) * bytes;
#pragma unroll
    for (int i = 0; i < in_a_lane; ++i) {
      const int ahead = i * 32;
      if (lane + ahead < tile.rows) held_[i].load(type(), first + ahead * bytes, Held::whole);
    }
  }

  /// Gives what is left to do of the scaling.
  template <int count>
  DEVICE Scaling<Accumulator> add_to(Accumulator (&accumulators)[count],
                                     Scaling<Accumulator> scaling) const {
    if constexpr (is_possible) {
      if (!is_wanted()) return scaling;
      float biases[in_a_lane];
#pragma unroll
      for (int i = 0; i < in_a_lane; ++i) biases[i] = held_[i].numbers(type()).at[0];
#pragma unroll
      for (int i = 0; i < count / 2; ++i) {
        // A thread has two neighbours of every 8 rows, in two columns.
        const int row = i / 2 * 8 + i % 2;
        const float bias = shuffle<32>(biases[row / 32], row % 32 + thread_index() % 4 * 2);
#pragma unroll
        for (int column = 0; column < 2; ++column) {
          float& sum = accumulators[i / 2 * 4 + column * 2 + i % 2];
          sum = scaling.alpha * sum + bias;
        }
      }
      scaling.alpha = 1;
    }
    return scaling;
  }

 private:
  DEVICE static bool is_wanted() {
    return is_possible && specialisation().has_bias && !specialisation().is_fused;
  }
  DEVICE static Type type() { return static_cast<Type>(specialisation().bias_type); }

  Held held_[in_a_lane];
};

}  // namespace cublas_lazy::builtin
