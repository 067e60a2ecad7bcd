// GEMM for matrices too small to fill a tile.
//
// A few neighbours in a row of C are computed straight from the cache, by tile_k threads that share
// k out. The threads of a block run on from one matrix of the batch to the next.
#pragma once

#include "src/backends/gpu/device/epilogue/scaling.hpp"
#include "src/backends/gpu/device/mainloop/running.hpp"
#include "src/backends/gpu/device/scheduler/prefetch.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct DirectGemm {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  using Sums = Running<Input, Accumulator>;
  using Sum = typename Sums::Sum;
  static constexpr int columns = Config::tile_n;
  static constexpr int k_threads = Config::tile_k;

  DEVICE static int k_thread() { return thread_index() % k_threads; }

  /// This thread's numbers in a row of op(A), or in some columns of op(B).
  class Lines {
   public:
    DEVICE Lines(const GemmMatrix& matrix, Index batch, Index first)
        : matrix_(matrix),
          next_(matrix_of<Input>(matrix, batch) + first * line_step() + k_thread() * k_step()) {}

    /// A complex number needs only the alignment of its parts.
    DEVICE bool has_aligned_numbers() const { return is_aligned<sizeof(Input)>(next_, 0); }

    /// Of the first `lines`, and goes on along k.
    template <class Element, int count>
    DEVICE void take(Element (&elements)[count], int lines) {
      const Input* place = next_;
#pragma unroll
      for (int line = 0; line < count; ++line, ptx::advance(place, line_step())) {
        if constexpr (alignof(Element) == chunk_bytes) {
          RawChunk words;
          ptx::load_16_bytes_if(line < lines, words.at, place);
          elements[line] = bit_cast<Element>(words);
        } else if (line < lines) {
          elements[line] = load_vector<Element>(place);
        }
      }
      ptx::advance(next_, k_threads * k_step());
    }

    template <class Element>
    DEVICE Sum meant_by(Element stored) const {
      return conjugated_if(matrix_.is_conjugated, to_accumulator<Sum>(bit_cast<Input>(stored)));
    }

   private:
    DEVICE Index k_step() const { return matrix_.is_k_major ? 1 : matrix_.leading_dimension; }
    DEVICE Index line_step() const { return matrix_.is_k_major ? matrix_.leading_dimension : 1; }

    const GemmMatrix& matrix_;
    const Input* next_;
  };

  template <class Element, int together>
  DEVICE static void add_products(Sum (&sums)[columns], Lines a, Lines b, int own_columns,
                                  int depth) {
    Element of_a[together][1] = {};
    Element of_b[together][columns] = {};
#pragma unroll 1
    for (int left = depth - k_thread(); left > 0; left -= together * k_threads) {
#pragma unroll
      for (int i = 0; i < together; ++i) {
        if (i * k_threads >= left) continue;
        a.take(of_a[i], 1);
        b.take(of_b[i], own_columns);
      }
#pragma unroll
      for (int i = 0; i < together; ++i) {
        if (i * k_threads >= left) continue;
#pragma unroll
        for (int j = 0; j < columns; ++j)
          sums[j] = plus_product(sums[j], a.meant_by(of_a[i][0]), b.meant_by(of_b[i][j]));
      }
    }
  }

  DEVICE static void mainloop(Sum (&sums)[columns], const GemmArguments& arguments, Index batch,
                              Index row, Index column) {
    const Lines a(arguments.a, batch, row);
    const Lines b(arguments.b, batch, column);
    const auto own_columns = static_cast<int>(minimum<Index>(arguments.n - column, columns));
    const auto depth = static_cast<int>(arguments.k);
    if (Parts<Input>::count == 2 && !(a.has_aligned_numbers() && b.has_aligned_numbers()))
      return add_products<Input, 1>(sums, a, b, own_columns, depth);
    constexpr int together =
        minimum<int>(128 / maximum(columns, 2) / maximum(sizeof(Input), 4UL), columns > 1 ? 4 : 8);
    if constexpr (sizeof(Input) == 8) {
      // The compiler would split the load of a pair.
      add_products<unsigned long long, together>(sums, a, b, own_columns, depth);
    } else {
      add_products<Aligned<Input, 1>, together>(sums, a, b, own_columns, depth);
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

  /// For beta 0 and the whole of C, in a fraction of the instructions.
  template <class Stored>
  DEVICE static void overwrite(Stored* place, Index pitch, Index own_columns, Accumulator alpha,
                               const Accumulator (&accumulators)[columns]) {
    const auto count = static_cast<int>(minimum<Index>(own_columns, columns));
#pragma unroll
    for (int j = 0; j < columns; ++j, place += pitch) {
      Aligned<Stored, 1> scaled;
      store(scaled.at[0], alpha * accumulators[j]);
      if (j < count) store_vector(place, scaled);
    }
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
    Sum sums[columns] = {};
    if (has_job && scaling.has_product) mainloop(sums, arguments, batch, row, column);
    Accumulator accumulators[columns];
#pragma unroll
    for (int j = 0; j < columns; ++j) accumulators[j] = Sums::total_of(sums[j], arguments);
    if constexpr (k_threads > 1) accumulators[0] = reduce_along_k(accumulators);
    if (!has_job || k_thread() >= columns) return;
    with_type_of_c<Input, Accumulator>(arguments, [&](auto stored) {
      auto* c = matrix_of<decltype(stored)>(arguments.c, batch);
      const Index pitch = arguments.c.leading_dimension;
      if (k_threads == 1 && columns > 1 && equals(scaling.beta, 0) &&
          arguments.written == Written::all && is_aligned<sizeof stored>(c, 0))
        return overwrite(c + row + column * pitch, pitch, arguments.n - column, scaling.alpha,
                         accumulators);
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
