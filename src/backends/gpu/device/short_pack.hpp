// Packs as pack.hpp does, where k is so short that most of its squares would be empty. Each thread
// gathers one chunk.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct ShortPack {
  using Input = typename Config::Input;
  static constexpr int length = chunk_bytes / sizeof(Input);

  KERNEL(vector_threads, 4) void run(const ShortPackArguments arguments) {
    const auto block = static_cast<unsigned>(ptx::block_index());
    const bool is_second = block >= arguments.jobs[0].blocks;
    const ShortPackJob job = is_second ? arguments.jobs[1] : arguments.jobs[0];
    const unsigned chunk =
        (is_second ? block - arguments.jobs[0].blocks : block) * vector_threads + thread_index();
    const auto [in_all_lines, in_line] = arguments.chunks_in_line.divide(chunk);
    const auto [batch, line] = job.lines.divide(in_all_lines);
    ptx::wait_for_prior_grid();
    if (chunk >= job.chunks || !has_product<typename Config::Accumulator>(arguments.product))
      return;
    const GemmMatrix& from = job.from;
    const Index k_step = from.is_k_major ? 1 : from.leading_dimension;
    const int k = static_cast<int>(in_line) * length;
    const Input* next = matrix_of<Input>(from, batch) + k * k_step +
                        line * (from.is_k_major ? from.leading_dimension : 1);
    const int depth = static_cast<int>(arguments.product.k) - k;
    Vector<Input, length> elements{};
#pragma unroll
    for (int i = 0; i < length; ++i, ptx::advance(next, k_step)) {
      if (i < depth) elements.at[i] = *next;
    }
    ptx::in_global_memory(static_cast<RawChunk*>(job.to))[chunk] = bit_cast<RawChunk>(elements);
  }
};

}  // namespace cublas_lazy::builtin
