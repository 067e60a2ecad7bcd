// The kernels around an f32 product that is emulated by one of bf16, whose k is six times as long.
#pragma once

#include "src/backends/gpu/device/common/lanes.hpp"
#include "src/backends/gpu/device/pack.hpp"

namespace cublas_lazy::builtin {

/// Writes each line of A and B as six runs of parts, and notes the range of the magnitudes.
template <class Config>
struct SplitF32 {
  using Packer = Pack<Config>;
  static constexpr int length = 4;
  using Parts = Vector<Bfloat16, length>;

  /// Most warps need no atomic, which they would all queue for.
  DEVICE static void raise_to_greatest(unsigned* place, unsigned own) {
#pragma unroll
    for (int lanes = 1; lanes < 32; lanes *= 2) own = maximum(own, ptx::shuffle_xor(own, lanes));
    if (thread_index() % 32 == 0 && own > *static_cast<volatile unsigned*>(place))
      ptx::raise_to(place, own);
  }

  DEVICE static void write(const typename Packer::Square& square, const GemmMatrix& to,
                           const typename Packer::Patch& patch, bool is_b, EmulationState& state) {
    constexpr int in_a_line = pack_side / length;
    const Index run = to.leading_dimension / emulating_products;
    const int k = thread_index() % in_a_line * length;
    unsigned greatest = 0;
    unsigned inverted_least = 0;
#pragma unroll 1
    for (int line = thread_index() / in_a_line; line < patch.lines && patch.k + k < run;
         line += vector_threads / in_a_line) {
      Parts high;
      Parts middle;
      Parts low;
#pragma unroll
      for (int i = 0; i < length; ++i) {
        const float number = square[line][k + i];
        const unsigned magnitude = bit_cast<unsigned>(number) & 0x7fffffffU;
        greatest = maximum(greatest, magnitude);
        if (magnitude != 0) inverted_least = maximum(inverted_least, ~magnitude);
        high.at[i] = to_bfloat16(number);
        const float rest = number - to_float(high.at[i]);
        middle.at[i] = to_bfloat16(rest);
        low.at[i] = to_bfloat16(rest - to_float(middle.at[i]));
      }
      Bfloat16* first = matrix_of<Bfloat16>(to, patch.batch) +
                        (patch.line + line) * to.leading_dimension + patch.k + k;
      // The small products come first, so that they are not rounded one by one to the large sum.
      const auto put = [&](int place, Parts parts) {
        store_vector(first + place * run, bit_cast<Vector<unsigned, 2>>(parts));
      };
      put(is_b ? 1 : 0, low);
      put(is_b ? 0 : 1, high);
      put(2, middle);
      put(is_b ? 4 : 3, middle);
      put(is_b ? 3 : 4, high);
      put(5, high);
    }
    raise_to_greatest(&state.greatest[is_b ? 1 : 0], greatest);
    raise_to_greatest(&state.inverted_least[is_b ? 1 : 0], inverted_least);
  }

  KERNEL(vector_threads, 4) void run(const EmulationArguments arguments) {
    Packer::read_and(arguments.packing,
                     [&](const auto& square, const GemmMatrix& to, const auto& patch, bool is_b) {
                       write(square, to, patch, is_b, *ptx::in_global_memory(arguments.state));
                     });
  }
};

/// Gives the product to the emulation, unless a number is too large or too small for that.
template <class Config>
struct ChooseEmulation {
  DEVICE static int exponent_of(unsigned magnitude) {
    return static_cast<int>(magnitude >> 23) - 127;
  }

  /// Every part must be a normal number, and a sum of their products must neither overflow nor come
  /// near to underflow. Infinity and NaN have the greatest exponent.
  DEVICE static bool is_in_range(const EmulationState& state) {
    const int top_of_a = exponent_of(state.greatest[0]);
    const int top_of_b = exponent_of(state.greatest[1]);
    const int bottom_of_a = exponent_of(~state.inverted_least[0]);
    const int bottom_of_b = exponent_of(~state.inverted_least[1]);
    return maximum(top_of_a, top_of_b) < 127 && top_of_a + top_of_b < 94 &&
           minimum(bottom_of_a, bottom_of_b) > -103 && bottom_of_a + bottom_of_b > -103;
  }

  KERNEL(1, 1) void run(const EmulationArguments arguments) {
    EmulationState& state = *ptx::in_global_memory(arguments.state);
    const int chosen = is_in_range(state) ? 0 : 1;
    state.scalars[chosen][0] = value_of<float>(arguments.packing.product.alpha);
    state.scalars[chosen][1] = value_of<float>(arguments.packing.product.beta);
    state.scalars[1 - chosen][1] = 1;
  }
};

}  // namespace cublas_lazy::builtin
