// GEMM for matrices too small to fill a tile.
//
// A few neighbours in a row of C are computed straight from the cache, by tile_k threads that share
// k out. The threads of a block run on from one matrix of the batch to the next.
#pragma once

#include "src/backends/gpu/device/epilogue/scaling.hpp"
#include "src/backends/gpu/device/scheduler/prefetch.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct DirectGemm {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  static constexpr int columns = Config::tile_n;
  static constexpr int k_threads = Config::tile_k;

  DEVICE static int k_thread() { return thread_index() % k_threads; }

  /// This thread's numbers in a row of op(A) or a column of op(B).
  class Line {
   public:
    DEVICE Line() = default;
    DEVICE Line(const GemmMatrix& matrix, Index batch, Index line)
        : next_(matrix_of<Input>(matrix, batch) +
                line * (matrix.is_k_major ? matrix.leading_dimension : 1) +
                k_thread() * k_step(matrix)) {}

    DEVICE Accumulator take(const GemmMatrix& matrix) {
      const Input number = *next_;
      next_ += k_threads * k_step(matrix);
      return conjugated_if(matrix.is_conjugated, to_accumulator<Accumulator>(number));
    }

   private:
    DEVICE static Index k_step(const GemmMatrix& matrix) {
      return matrix.is_k_major ? 1 : matrix.leading_dimension;
    }

    const Input* next_ = nullptr;
  };

  DEVICE static void mainloop(Accumulator (&accumulators)[columns], const GemmArguments& arguments,
                              Index batch, Index row, Index column) {
    Line a(arguments.a, batch, row);
    Line b[columns];
#pragma unroll
    for (int j = 0; j < columns; ++j)
      b[j] = {arguments.b, batch, minimum(column + j, arguments.n - 1)};
    [[maybe_unused]] constexpr int together = sizeof(Input) <= 8 ? 4 : 2;
#pragma unroll together
    for (int k = k_thread(); k < static_cast<int>(arguments.k); k += k_threads) {
      const Accumulator of_a = a.take(arguments.a);
#pragma unroll
      for (int j = 0; j < columns; ++j)
        accumulators[j] = accumulators[j] + of_a * b[j].take(arguments.b);
    }
  }

  /// The first threads along k each get the whole sum of one column.
  DEVICE static Accumulator reduce_along_k(const Accumulator (&accumulators)[columns]) {
    auto& partials = ptx::static_shared<Accumulator[columns][Config::threads + 1]>();
#pragma unroll
    for (int j = 0; j < columns; ++j) partials[j][thread_index()] = accumulators[j];
    ptx::sync_threads();
    Accumulator sum{};
#pragma unroll 8
    for (int other = 0; other < k_threads && k_thread() < columns; ++other)
      sum = sum + partials[k_thread()][thread_index() - k_thread() + other];
    return sum;
  }

  KERNEL(Config::threads, Config::resident_blocks) void run(const GemmArguments arguments) {
    const auto job =
        static_cast<unsigned>((ptx::block_index() * Config::threads + thread_index()) / k_threads);
    const Divisor::Result down = arguments.tiles_down.divide(job);
    const Divisor::Result across = arguments.tiles_across.divide(down.quotient);
    const unsigned row = down.remainder;
    const unsigned batch = across.quotient;
    const Index column = Index{across.remainder} * columns;
    prefetch_inputs(arguments, Config::threads);
    ptx::wait_for_prior_grid();
    const Scaling<Accumulator> scaling(arguments);
    if (scaling.changes_nothing()) return;
    const bool has_job = batch < arguments.batch_count;
    Accumulator accumulators[columns] = {};
    if (has_job && scaling.has_product) mainloop(accumulators, arguments, batch, row, column);
    if constexpr (k_threads > 1) accumulators[0] = reduce_along_k(accumulators);
    if (!has_job || k_thread() >= columns) return;
    with_type_of_c<Input, Accumulator>(arguments, [&](auto stored) {
      auto* c = matrix_of<decltype(stored)>(arguments.c, batch);
#pragma unroll
      for (int j = 0; j < (k_threads > 1 ? 1 : columns); ++j) {
        if (const Index own = column + k_thread() + j; own < arguments.n)
          write_element<writes_triangles<Input, Accumulator>>(arguments, c, row, own, scaling,
                                                              accumulators[j]);
      }
    });
  }
};

}  // namespace cublas_lazy::builtin
