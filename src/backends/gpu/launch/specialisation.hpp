// The choices that are written into a GEMM kernel's PTX as it is loaded. The driver's compiler
// then drops the code for all the others, so one kernel in the library serves every epilogue, and a
// plain GEMM pays for none.
#pragma once

#include "src/blas/ops/epilogue.hpp"

namespace cublas_lazy::builtin {

/// All 0 for a plain GEMM on any operands, which is how the PTX is kept.
struct Specialisation {
  /// Whether the kernel ends in device/epilogue/fused.hpp, which the next group steers.
  unsigned is_fused : 1;
  /// Whether every operand of the epilogue is made of whole, aligned vectors.
  unsigned is_vectorised : 1;
  unsigned activation : 3;
  unsigned has_bias_gradient : 1;
  unsigned has_aux : 1;
  unsigned has_factor_vectors : 1;
  unsigned has_amax : 1;
  unsigned c_type : 4;
  unsigned d_type : 4;
  unsigned aux_type : 4;

  /// Some Hopper kernels can do these two with their plain epilogue, and if regular, also ReLU
  /// without its mask and GELU.
  unsigned has_bias : 1;
  unsigned has_scales : 1;
  unsigned bias_type : 4;

  // For inputs of fp8.
  unsigned a_is_e5m2 : 1;
  unsigned b_is_e5m2 : 1;

  /// Whether the sums of each slice are taken out of the tensor cores, and added in f32.
  unsigned promotes_sums : 1;
  /// For the vector kernel, that it reads whole and aligned chunks. For a warpgroup kernel, that it
  /// writes such chunks and beta is 0. Either then takes C's type from `d_type`.
  unsigned is_regular : 1;
  /// For an f64 kernel that uses TMA: A is triangular or symmetric.
  unsigned has_structured_a : 1;
};

/// A larger Hopper tile has no registers for a second set of sums.
constexpr bool can_promote_tile(int rows, int columns) { return rows <= 192 && columns <= 128; }

/// A lane of the fused epilogue takes so many bytes of sums at a time.
constexpr int fused_vector_bytes = 32;
/// A warp of the fused epilogue writes so many columns at a time, and adds them up for a bias
/// gradient.
constexpr int patch_columns = 16;
/// The rows that a block of the fused reduction takes.
constexpr int reduced_patch_rows = 32;
constexpr int fused_reduction_threads = 128;

}  // namespace cublas_lazy::builtin
