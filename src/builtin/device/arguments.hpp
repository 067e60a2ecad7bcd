// What the host and the kernels agree on: arguments, and the shape of a block.
#pragma once

#include "src/frontend/formulas.hpp"

namespace cublas_lazy::builtin {

struct GemmMatrix {
  void* data;  ///< The first matrix, or an array of pointers.
  Index leading_dimension;
  Index batch_stride;
  bool runs_along_k;  ///< Whether neighbours in memory are neighbours in the sum.
  bool is_conjugated;
};

/// How a number whose sum is f32 is stored.
enum class Storage : int { as_sum, f16, bf16 };

struct GemmArguments {
  Index m;
  Index n;
  Index k;
  GemmMatrix a;
  GemmMatrix b;
  GemmMatrix c;
  Scalar alpha;
  Scalar beta;
  Storage scalar_storage;
  Storage c_storage;
  bool uses_pointer_arrays;
  Index first_block;  ///< A problem with more tiles than a grid holds takes several launches.
};

/// The side of a block's square of C.
constexpr int portable_tile(int sum_size) { return sum_size == 4 ? 128 : 64; }
constexpr int portable_threads = 256;

constexpr int tensor_tile = 128;
constexpr int tensor_depth_bytes = 128;
constexpr int tensor_stages = 3;
constexpr int tensor_shared_bytes = tensor_stages * 2 * tensor_tile * tensor_depth_bytes;
constexpr int tensor_threads(int sum_size) { return sum_size == 4 ? 128 : 256; }

constexpr int vector_threads = 256;

/// How many rows of a GEMV one block takes. A warp reads along whichever way A is contiguous.
CUBLAS_LAZY_SHARED int gemv_rows_in_block(const Gemv& problem) {
  return problem.a.row_step == 1 ? 32 : vector_threads / 32;
}

/// A long reduction takes two launches: blocks leave partial results, and one block merges them.
struct ReductionArguments {
  Reduction problem;
  Partial* partials;
  int partials_to_merge;  ///< 0 in the launch that reads the elements.
};

}  // namespace cublas_lazy::builtin
