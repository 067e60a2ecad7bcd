// What every GEMM kernel does before and after its sums: finding its tile, and writing it to C.
#pragma once

#include "src/builtin/device/cuda.hpp"

namespace cublas_lazy::builtin {

template <class Sum>
DEVICE Sum scalar_of(const GemmArguments& arguments, const Scalar& scalar) {
  if constexpr (__is_same(Sum, float)) {
    if (arguments.scalar_storage == Storage::f16) return to_float(value_of<Half>(scalar));
  }
  return value_of<Sum>(scalar);
}

/// One block's square of C, cut off at the matrix's edge.
struct Tile {
  Index batch;
  Index row;
  Index column;
  int rows;
  int columns;
};

/// Neighbouring blocks take a band of tiles that is some rows high, and so share A and B in cache.
template <int side>
DEVICE Tile tile_of_block(const GemmArguments& arguments) {
  constexpr Index band_height = 16;
  const Index down = (arguments.m + side - 1) / side;
  const Index across = (arguments.n + side - 1) / side;
  const Index block = arguments.first_block + block_index();
  const Index in_matrix = block % (down * across);
  const Index band_top = in_matrix / (band_height * across) * band_height;
  const Index height = lesser(band_height, down - band_top);
  const Index in_band = in_matrix - band_top * across;
  const Index row = (band_top + in_band % height) * side;
  const Index column = in_band / height * side;
  return {block / (down * across), row, column,
          static_cast<int>(lesser<Index>(side, arguments.m - row)),
          static_cast<int>(lesser<Index>(side, arguments.n - column))};
}

template <class Element>
DEVICE Element* matrix_of(const GemmArguments& arguments, const GemmMatrix& matrix, Index batch) {
  return in_global_memory(arguments.uses_pointer_arrays
                              ? static_cast<Element**>(matrix.data)[batch]
                              : static_cast<Element*>(matrix.data) + batch * matrix.batch_stride);
}

/// The length of the sums. It is 0 where alpha is, so that A and B are not read.
template <class Sum>
DEVICE Index depth_of(const GemmArguments& arguments) {
  return equals(scalar_of<Sum>(arguments, arguments.alpha), 0) ? 0 : arguments.k;
}

template <class Sum>
DEVICE Sum as_sum(Sum number) {
  return number;
}
template <class Sum>
DEVICE Sum as_sum(Half number) {
  return to_float(number);
}
template <class Sum>
DEVICE Sum as_sum(BrainFloat number) {
  return to_float(number);
}
template <class Sum>
DEVICE Sum as_sum(signed char number) {
  return static_cast<Sum>(static_cast<int>(number));
}
template <class Sum>
DEVICE Sum as_sum(Pair<signed char> number) {
  return {static_cast<float>(number.real), static_cast<float>(number.imaginary)};
}

template <class Sum>
DEVICE void put(Sum& place, Sum number) {
  place = number;
}
DEVICE void put(Half& place, float number) { place = to_half(number); }
DEVICE void put(BrainFloat& place, float number) { place = to_brain_float(number); }

/// Sums that lie in shared memory: `count` columns of the tile, `step` apart from `first`.
template <class Sum>
struct StagedColumns {
  const Sum* sums;
  int pitch;
  int first;
  int step;
  int count;
};

template <class Stored, int side, int threads, class Sum>
DEVICE void write_columns_as(const GemmArguments& arguments, const Tile& tile,
                             const StagedColumns<Sum>& staged) {
  const bool has_sums = depth_of<Sum>(arguments) > 0;
  const Sum alpha = has_sums ? scalar_of<Sum>(arguments, arguments.alpha) : Sum{};
  const Sum beta = scalar_of<Sum>(arguments, arguments.beta);
  const int row = thread_index() % side;
  if (row >= tile.rows || (!has_sums && equals(beta, 1))) return;
  const Index pitch = arguments.c.leading_dimension;
  Stored* c =
      matrix_of<Stored>(arguments, arguments.c, tile.batch) + tile.row + row + tile.column * pitch;
  // Several at a time, so that the waits for memory overlap.
  constexpr int together = 4;
  constexpr int apart = threads / side;
#pragma unroll 1
  for (int first = thread_index() / side; first < staged.count; first += together * apart) {
    Sum results[together];
#pragma unroll
    for (int i = 0; i < together; ++i) {
      const int column = staged.first + (first + i * apart) * staged.step;
      results[i] = alpha * staged.sums[(first + i * apart) * staged.pitch + row];
      if (!equals(beta, 0) && column < tile.columns)
        results[i] = results[i] + beta * as_sum<Sum>(c[column * pitch]);
    }
#pragma unroll
    for (int i = 0; i < together; ++i) {
      const int column = staged.first + (first + i * apart) * staged.step;
      if (column < tile.columns) put(c[column * pitch], results[i]);
    }
  }
}

/// Going through shared memory makes the writes contiguous, and keeps this out of unrolled code.
template <class Input, int side, int threads, class Sum>
DEVICE void write_columns(const GemmArguments& arguments, const Tile& tile,
                          const StagedColumns<Sum>& staged) {
  if constexpr (__is_same(Input, Half) || __is_same(Input, BrainFloat)) {
    if (arguments.c_storage != Storage::as_sum) {
      return write_columns_as<Input, side, threads>(arguments, tile, staged);
    }
  }
  write_columns_as<Sum, side, threads>(arguments, tile, staged);
}

}  // namespace cublas_lazy::builtin
