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

inline Storage storage_of(Type type) {
  return type == Type::f16    ? Storage::f16
         : type == Type::bf16 ? Storage::bf16
                              : Storage::as_accumulator;
}

enum class Written : unsigned char { all, lower, upper };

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
  Index first_batch;     ///< A batch that a grid cannot hold takes several launches.
  unsigned batch_count;  ///< For the kernels whose grid's x alone counts all the work.
  unsigned tiles_down;
  unsigned tiles_across;
  /// With split-K, `c` has a matrix for each split of each product, and gets unscaled accumulators.
  unsigned splits;
  Index split_depth;
  Epilogue epilogue;  ///< Read only as far as the specialisation says. Its C is never null.
};

/// For the reduction that finishes a split-K GEMM.
struct SplitKArguments {
  GemmArguments product;
  GemmMatrix partial_sums;
  unsigned splits;
  unsigned threads_per_element;  ///< A power of 2.
};

/// Copies an operand to an aligned K-major layout. Its lines are the rows of op(A) or columns of
/// op(B).
struct PackJob {
  GemmMatrix from;
  GemmMatrix to;
  Index lines;
  unsigned batch_count;
  unsigned blocks;  ///< For each matrix of the batch.
};

struct PackArguments {
  GemmArguments product;
  PackJob jobs[2];
};

constexpr int pack_side = 64;

/// A CUtensorMap, which tells TMA how a batch of matrices lies in memory.
struct alignas(64) TensorMap {
  unsigned char opaque[128];
};

/// The boxes that TMA moves. A line is as wide as the swizzle.
constexpr int box_lines = 64;
constexpr int box_line_bytes = 128;
constexpr int store_box_lines = 16;

struct WarpgroupArguments {
  TensorMap a;
  TensorMap b;
  TensorMap c;
  GemmArguments product;
  bool has_map_of_c;
};

}  // namespace cublas_lazy::builtin
