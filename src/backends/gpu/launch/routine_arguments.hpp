// What the host and the kernels beside GEMM agree on.
#pragma once

#include "src/blas/ops/formulas.hpp"
#include "src/blas/ops/reductions.hpp"

namespace cublas_lazy::builtin {

constexpr int vector_threads = 256;

/// Divides numbers below 2³¹ by a multiplication, as a GPU has no instruction that divides.
struct Divisor {
  static Divisor of(Index number) {
    unsigned log2 = 0;
    while (Index{1} << log2 < number) ++log2;
    const Index multiplier = (((Index{1} << log2) - number) << 32) / number + 1;
    return {static_cast<unsigned>(number), static_cast<unsigned>(multiplier), log2};
  }

  struct Result {
    unsigned quotient;
    unsigned remainder;
  };

  CUBLAS_LAZY_SHARED Result divide(unsigned number) const {
    const auto high = static_cast<unsigned>(Index{number} * multiplier >> 32);
    const unsigned quotient = (high + number) >> shift;
    return {quotient, number - quotient * value};
  }

  unsigned value;
  unsigned multiplier;
  unsigned shift;
};

constexpr int cache_line_bytes = 128;

/// How many wide loads of each vector a thread has in flight.
constexpr int chunks_in_flight = 4;
constexpr int chunk_bytes = 16;

/// Whether a vector can be moved in whole chunks.
CUBLAS_LAZY_SHARED bool is_chunked(const Matrix& vector) {
  return vector.row_step == 1 && reinterpret_cast<Index>(vector.data) % chunk_bytes == 0;
}

/// A long reduction takes two launches: blocks leave partial results, and one block reduces them.
struct ReductionArguments {
  Reduction problem;
  Partial* partials;
  int partial_count;  ///< 0 in the launch that reads the elements.
};

/// Several threads share each row's sum, and a grid's y counts the splits of long rows. With
/// splits, c has a column for each and gets unscaled sums.
struct MatvecArguments {
  Product problem;
  Index split_length;
  int log2_of_sharers;
  bool lies_by_rows;  ///< The threads of a row are then neighbours, and at most a warp.
  bool is_split;
  Matrix mirror = {};  ///< If it has data, it is added to a.
};

constexpr int symmetric_tile_side = 128;

/// A thread takes a strip: some elements of one row, evenly spaced across its block's tile.
struct StripLayout {
  int log2_of_rows;  ///< In a tile.
  /// A warp then takes 8 rows by 4 columns, which suits operands that lie either way.
  bool mixes_layouts;
  unsigned tiles_down;
  unsigned tiles_across;
};

constexpr int strip_length(Index element_bytes) { return element_bytes > 8 ? 4 : 8; }

template <class Problem>
struct StripArguments {
  Problem problem;
  StripLayout layout;
};

/// The largest order of a matrix that has its rows in the registers of one warp.
constexpr int largest_in_warp = 32;
constexpr int small_solve_threads = 128;

/// The triangle is a lower one, unless a holds both factors of an LU factorisation.
struct SmallSolveArguments {
  Solve problem;
  Pivots pivots;
  int* infos;  ///< With these, the right side is the identity.
  bool has_both_factors;
  bool is_transposed;
  unsigned teams_per_matrix;
  unsigned columns_per_team;
};

/// A block solves with a lower triangle, for a few columns in each warp.
constexpr int largest_in_block(Index element_bytes) { return element_bytes > 8 ? 64 : 128; }
constexpr int solved_columns_in_block = 32;

/// Blocks solve a lower triangle's rows in a chain, and pass the solution on through memory.
struct ChainArguments {
  Solve problem;
  /// All 0 at first. The first counts the blocks that have started. Each of the others takes 32
  /// bits of the solution, and a flag that says so.
  unsigned long long* words;
};

constexpr int chain_rows = 64;

/// A team of threads for each matrix, with one for each row.
template <class Problem>
struct TeamArguments {
  Problem problem;
  int log2_of_team;
};

/// A team of threads for each matrix, in groups that each take a column.
struct QrArguments {
  QrFactorisation problem;
  int team;
  int group;
  int pitch;  ///< Of the copy in shared memory; 0 if there is no room for one.
};

constexpr int swapped_columns_in_block = 32;

}  // namespace cublas_lazy::builtin
