// Copies A, B or both to the aligned K-major layout that the fastest kernels need. It only moves
// bytes, so any Input of the elements' size serves, if it reads alpha right.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct Pack {
  using Input = typename Config::Input;
  static constexpr int threads = vector_threads;
  static constexpr int vector_length = 16 / sizeof(Input);
  static constexpr int apart = threads / pack_side;

  /// K-major. About a word of padding avoids bank conflicts in a transposing store.
  using Square = Input[pack_side][pack_side + 3 / sizeof(Input) + 1];

  struct Patch {
    Index batch;
    Index line;
    Index k;
    int lines;
    int depth;
  };

  DEVICE static void read(Square& square, const GemmMatrix& from, const Patch& patch) {
    const bool is_k_major = from.is_k_major;
    const int along = thread_index() % pack_side;
    const int across = thread_index() / pack_side;
    const Input* first = matrix_of<Input>(from, patch.batch) + (is_k_major ? patch.k : patch.line) +
                         along +
                         ((is_k_major ? patch.line : patch.k) + across) * from.leading_dimension;
    const bool is_inside = along < (is_k_major ? patch.depth : patch.lines);
    const int room = is_inside ? (is_k_major ? patch.lines : patch.depth) - across : 0;
    Input held[pack_side / apart];
#pragma unroll
    for (int i = 0; i < pack_side / apart; ++i)
      held[i] = i * apart < room ? first[from.leading_dimension * i * apart] : Input{};
    Input* own = is_k_major ? &square[across][along] : &square[along][across];
    const Index step = is_k_major ? &square[apart][0] - &square[0][0] : apart;
#pragma unroll
    for (int i = 0; i < pack_side / apart; ++i) own[i * step] = held[i];
  }

  /// The last vector of a line reaches into its padding.
  DEVICE static void write(const Square& square, const GemmMatrix& to, const Patch& patch) {
    constexpr int vectors_in_a_line = pack_side / vector_length;
    const int k = thread_index() % vectors_in_a_line * vector_length;
    Input* first =
        matrix_of<Input>(to, patch.batch) + patch.line * to.leading_dimension + patch.k + k;
#pragma unroll
    for (int pass = 0; pass < pack_side * vectors_in_a_line / threads; ++pass) {
      const int line = (pass * threads + thread_index()) / vectors_in_a_line;
      if (line >= patch.lines || k >= patch.depth) return;
      Aligned<unsigned, 4> vector;
      __builtin_memcpy(&vector, __builtin_assume_aligned(&square[line][k], 4), sizeof vector);
      store_whole(reinterpret_cast<unsigned*>(first + line * to.leading_dimension), vector);
    }
  }

  /// Reads this block's patch, and calls `write_patch` with it, where it goes, and whether it is of
  /// B.
  template <class Write>
  DEVICE static void read_and(const PackArguments& arguments, Write write_patch) {
    auto& square = ptx::static_shared<Square, 8>();
    auto block = static_cast<unsigned>(ptx::block_index());
    const unsigned blocks_of_first = arguments.jobs[0].blocks.value * arguments.jobs[0].batch_count;
    const bool is_second = block >= blocks_of_first;
    const PackJob job = is_second ? arguments.jobs[1] : arguments.jobs[0];
    if (is_second) block -= blocks_of_first;
    const Index k = arguments.product.k;
    const auto [batch, in_matrix] = job.blocks.divide(block);
    const auto [down, along_k] = arguments.blocks_along_k.divide(in_matrix);
    const Index first_line = Index{down} * pack_side;
    const Index first_k = Index{along_k} * pack_side;
    const Patch patch{batch, first_line, first_k,
                      static_cast<int>(minimum<Index>(pack_side, job.lines - first_line)),
                      static_cast<int>(minimum<Index>(pack_side, k - first_k))};
    ptx::wait_for_prior_grid();
    if (!has_product<typename Config::Accumulator>(arguments.product)) return;
    read(square, job.from, patch);
    ptx::sync_threads();
    write_patch(square, job.to, patch, is_second);
  }

  KERNEL(threads, 4) void run(const PackArguments arguments) {
    read_and(arguments, [](const Square& square, const GemmMatrix& to, const Patch& patch,
                           bool /*is_b*/) { write(square, to, patch); });
  }
};

}  // namespace cublas_lazy::builtin
