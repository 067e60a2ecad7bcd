// What the host and GEMM's kernels agree on: arguments, and the shape of a block.
#pragma once

#include "src/backends/gpu/launch/routine_arguments.hpp"
#include "src/backends/gpu/launch/specialisation.hpp"

namespace cublas_lazy::builtin {

struct GemmMatrix {
  void* data;
  Index leading_dimension;
  Index batch_stride;
  bool is_pointer_array;
  bool is_k_major;  ///< Whether neighbours along k are neighbours in memory.
  bool is_conjugated;
  Index offset;  ///< From each pointer of an array, in elements.
};

/// How C is stored, where the accumulator is f32.
enum class Storage : int { as_accumulator, f16, bf16 };

CUBLAS_LAZY_SHARED Storage storage_of(Type type) {
  return type == Type::f16    ? Storage::f16
         : type == Type::bf16 ? Storage::bf16
                              : Storage::as_accumulator;
}

enum class Written : unsigned char { all, lower, upper };

/// Of a square A that stores only one triangle.
struct Structure {
  bool is_lower;
  Symmetry symmetry;
  Diagonal diagonal;
};

/// Tiles are numbered down bands of a few rows, so that neighbours share A and B in L2.
struct TileOrder {
  Divisor all;
  Divisor in_band;
  Divisor band_height;
  Divisor last_band_height;
  unsigned last_band;
};

/// Memory that a grid fetches into L2 while the one before it still runs: some parts, each of some
/// runs of bytes.
struct Prefetch {
  const char* start;
  Index run_step;
  Index part_step;
  Divisor lines_in_run;
  Divisor runs_in_part;
  unsigned last_byte_of_run;
  unsigned lines;
};

/// A grid's x counts tiles, its y the splits of split-K, and its z the batch.
struct GemmArguments {
  Index m;
  Index n;
  Index k;
  GemmMatrix a;
  GemmMatrix b;
  GemmMatrix c;
  Scalar alpha;
  Scalar beta;
  Storage c_storage;
  Written written;
  bool has_real_diagonal;
  Structure a_structure;
  Index first_batch;     ///< A batch that a grid cannot hold takes several launches.
  unsigned batch_count;  ///< For the kernels whose grid's x alone counts all the work.
  Divisor tiles_down;
  Divisor tiles_across;
  TileOrder order;
  /// With split-K, `c` has a matrix for each split of each product, and gets unscaled accumulators.
  Divisor splits;
  Index split_depth;
  int log2_of_rows;  ///< In a block of the vector kernel.
  unsigned prefetching_blocks;
  Prefetch prefetches[2];
  Epilogue epilogue;  ///< Read only as far as the specialisation says. Its C is never null.
};

/// For the reduction that finishes a split-K GEMM.
struct SplitKArguments {
  GemmArguments product;
  GemmMatrix partial_sums;
  unsigned splits;
  int log2_of_sharers;  ///< The threads that add up one chunk of a column.
};

/// Copies an operand to an aligned K-major layout. Its lines are the rows of op(A) or columns of
/// op(B).
struct PackJob {
  GemmMatrix from;
  GemmMatrix to;
  Index lines;
  unsigned batch_count;
  Divisor blocks;  ///< For each matrix of the batch.
};

struct PackArguments {
  GemmArguments product;
  PackJob jobs[2];
  Divisor blocks_along_k;
};

constexpr int pack_side = 64;

/// The same for a short k. The copy has no gaps between its chunks.
struct ShortPackJob {
  GemmMatrix from;
  void* to;
  Divisor lines;
  unsigned chunks;  ///< In the whole batch.
  unsigned blocks;
};

struct ShortPackArguments {
  GemmArguments product;
  ShortPackJob jobs[2];
  Divisor chunks_in_line;
};

/// f32 as a sum of three bf16. Of the nine products of these parts, six reach the bits of f32.
constexpr int emulating_products = 6;

/// What the kernels of an emulated product tell one another. It starts as zeros.
struct EmulationState {
  /// For A and B, the bits of the greatest magnitude, and the inverted bits of the least that is
  /// not 0.
  unsigned greatest[2];
  unsigned inverted_least[2];
  /// alpha and beta of the emulated product, and of the native one. One pair changes nothing.
  float scalars[2][2];
};

struct EmulationArguments {
  PackArguments packing;
  EmulationState* state;
};

/// A CUtensorMap, which tells TMA how a batch of matrices lies in memory.
struct alignas(64) TensorMap {
  unsigned char opaque[128];
};

/// A box that TMA moves has lines as wide as the swizzle.
constexpr int box_line_bytes = 128;
constexpr int store_box_lines = 16;

/// Two blocks may form a cluster, in which each loads half of one input for both.
enum class Pairing : int { none, shares_a, shares_b };

/// The ring of stages in shared memory. A stage has no room for lines that the matrix lacks, and
/// what is read in their place reaches no element that is written.
struct Ring {
  int stages;
  int input_bytes[2];
  /// What the last tile down and the last across load. TMA fills in zeros slower than it reads.
  int edge_bytes[2];
};

constexpr int most_stages = 24;

/// Stream-K for the last wave. The first clusters would be idle in it, so they take `pieces` from
/// the start of each tile's k, and hand their sums over to the tile's owner.
struct SharedTail {
  unsigned tiles;
  unsigned pieces;
  int piece_depth;
  char* memory;
};

/// A warp's sums follow the flag that says that they are there.
constexpr int handover_flag_bytes = cache_line_bytes;

struct WarpgroupArguments {
  TensorMap a;
  TensorMap b;
  TensorMap c;
  TensorMap aux;       ///< Or the mirror image of a symmetric A.
  TensorMap edges[2];  ///< Of a K-major A and B, with the shorter box of `Ring::edge_bytes`.
  Ring ring;
  Pairing pairing;
  SharedTail tail;
  bool has_map_of_c;
  GemmArguments product;
};

}  // namespace cublas_lazy::builtin
