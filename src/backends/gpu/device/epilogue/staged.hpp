// The epilogue through shared memory, which coalesces the writes to C and keeps the scaling out of
// unrolled code.
#pragma once

#include "src/backends/gpu/device/epilogue/fused.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

/// A rectangle of accumulators in shared memory, and the threads that write it. Where groups of
/// threads shared k out, their `partials` lie one rectangle after another, and are added here.
template <class Accumulator, int its_rows, int its_columns, int its_pitch, int its_threads,
          int its_partials = 1>
struct Staged {
  static constexpr int rows = its_rows;
  static constexpr int columns = its_columns;
  static constexpr int pitch = its_pitch;
  static constexpr int threads = its_threads;
  static constexpr int partials = its_partials;

  template <int length>
  DEVICE Vector<Accumulator, length> vector_at(int row, int column) const {
    const Accumulator* first = accumulators + column * pitch + row;
    auto sum = *reinterpret_cast<const Vector<Accumulator, length>*>(first);
#pragma unroll
    for (Index partial = 1; partial < partials; ++partial) {
      const auto more =
          *reinterpret_cast<const Vector<Accumulator, length>*>(first + partial * columns * pitch);
#pragma unroll
      for (int i = 0; i < length; ++i) sum.at[i] = sum.at[i] + more.at[i];
    }
    return sum;
  }

  const Accumulator* accumulators;
  int first_row;  ///< In the tile.
  int first_column;
};

/// Each thread writes vectors of `length` rows, which are aligned as a `StoredVector`.
template <class StoredVector, class Stored, class Accumulator, class Rectangle>
DEVICE void write_vectors(Stored* c, Index pitch, int rows, int columns,
                          const Scaling<Accumulator>& scaling, const Rectangle& staged) {
  constexpr int length = sizeof(StoredVector) / sizeof(Stored);
  constexpr int down = Rectangle::rows / length;
  static_assert(Rectangle::threads % down == 0);
  constexpr int apart = Rectangle::threads / down;
  // Several at a time, so that the waits for memory overlap.
  constexpr int together =
      minimum(sizeof(StoredVector) <= 4 ? 8 : 4, (Rectangle::columns + apart - 1) / apart);
  const int thread = thread_index() % Rectangle::threads;
  const int row = thread % down * length;
  if (row >= rows) return;
  const bool reads_c = !equals(scaling.beta, 0);
  Stored* next = c + row + thread / down * pitch;
#pragma unroll 1
  for (int first = thread / down; first < columns; first += together * apart) {
    Stored* places[together];
    StoredVector vectors[together] = {};
#pragma unroll
    for (int j = 0; j < together; ++j, ptx::advance(next, pitch * apart)) {
      places[j] = next;
      if (reads_c && first + j * apart < columns) vectors[j] = load_vector<StoredVector>(next);
    }
    // Only the stores depend on the edge, so that the reads of shared memory overlap too.
#pragma unroll
    for (int j = 0; j < together; ++j) {
      constexpr bool may_overrun = Rectangle::columns % (together * apart) != 0;
      const int column = first + j * apart;
      auto sums = staged.template vector_at<length>(
          row, may_overrun ? minimum(column, Rectangle::columns - 1) : column);
#pragma unroll
      for (int i = 0; i < length; ++i)
        sums.at[i] = scaling.alpha * sums.at[i] +
                     scaling.beta * to_accumulator<Accumulator>(vectors[j].at[i]);
      Vector<Stored, length> narrowed;
      store_all(narrowed, sums);
      vectors[j] = bit_cast<StoredVector>(narrowed);
    }
    ptx::compiler_fence();
#pragma unroll
    for (int j = 0; j < together; ++j) {
      if (first + j * apart < columns) store_whole(places[j], vectors[j]);
    }
  }
}

template <class Stored, class Accumulator, class Rectangle>
DEVICE void write_as(const GemmArguments& arguments, const Tile& tile,
                     const Scaling<Accumulator>& scaling, const Rectangle& staged) {
  constexpr int length = 16 / sizeof(Accumulator);
  const Index pitch = arguments.c.leading_dimension;
  Stored* c = matrix_of<Stored>(arguments.c, tile.batch_of_c) + tile.row + staged.first_row +
              (tile.column + staged.first_column) * pitch;
  const int rows = minimum(tile.rows - staged.first_row, Rectangle::rows);
  const int columns = minimum(tile.columns - staged.first_column, Rectangle::columns);
  if (rows % length == 0 && is_aligned<length * sizeof(Stored)>(c, pitch * Index{sizeof(Stored)}))
    return write_vectors<Aligned<Stored, length>>(c, pitch, rows, columns, scaling, staged);
  if constexpr (length > 1 && Parts<Stored>::count == 2) {
    if (is_aligned<sizeof(Stored)>(c, 0))
      return write_vectors<Aligned<Stored, 1>>(c, pitch, rows, columns, scaling, staged);
  }
  write_vectors<Vector<Stored, 1>>(c, pitch, rows, columns, scaling, staged);
}

template <class Input, class Accumulator, class Rectangle>
DEVICE void write_staged(const GemmArguments& arguments, const Tile& tile,
                         const Scaling<Accumulator>& scaling, const Rectangle& staged) {
  if constexpr (Parts<Accumulator>::count == 1) {
    if (specialisation().is_fused) {
      const StagedSums<Accumulator> sums{
          staged.accumulators,
          Rectangle::pitch,
          Rectangle::partials,
          Rectangle::columns * Rectangle::pitch,
          tile.batch,
          tile.row + staged.first_row,
          tile.column + staged.first_column,
          minimum(tile.rows - staged.first_row, Rectangle::rows),
          minimum(tile.columns - staged.first_column, Rectangle::columns),
          minimum(patch_columns, Rectangle::columns)};
      return write_fused<Input>(arguments, scaling, sums, Rectangle::threads / 32);
    }
  }
  with_type_of_c<Input, Accumulator>(arguments, [&](auto stored) {
    write_as<decltype(stored)>(arguments, tile, scaling, staged);
  });
}

/// The same for a kernel that can write a triangle, where a tile on the diagonal takes more care.
template <class Input, class Accumulator, class Rectangle>
DEVICE void write_staged_or_masked(const GemmArguments& arguments, const Tile& tile,
                                   const Scaling<Accumulator>& scaling, const Rectangle& staged) {
  if constexpr (writes_triangles<Input, Accumulator>) {
    if (arguments.written != Written::all && meets_diagonal(tile)) {
      auto* c = matrix_of<Accumulator>(arguments.c, tile.batch_of_c);
#pragma unroll 1
      for (int i = thread_index(); i < Rectangle::rows * Rectangle::columns;
           i += Rectangle::threads) {
        const int row = i % Rectangle::rows;
        const int column = i / Rectangle::rows;
        if (row >= tile.rows || staged.first_column + column >= tile.columns) continue;
        write_element<true>(arguments, c, tile.row + row,
                            tile.column + staged.first_column + column, scaling,
                            staged.template vector_at<1>(row, column).at[0]);
      }
      return;
    }
  }
  write_staged<Input>(arguments, tile, scaling, staged);
}

}  // namespace cublas_lazy::builtin
