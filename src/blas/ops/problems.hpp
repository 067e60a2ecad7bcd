// The problems that every routine is reduced to. Kernels take these as they are.
#pragma once

#include "src/blas/ops/operands.hpp"

namespace cublas_lazy {

/// c = alpha * a * b + beta * c, where c is stored. With an alpha of 0, a and b are not read, and
/// with a beta of 0, c is not.
struct Product {
  Scalar alpha;
  Matrix a;
  Matrix b;
  Scalar beta;
  Matrix c;
  Index batch_count = 1;
  bool allows_tf32 = false;
  bool allows_emulation = false;  ///< Of f32, by several products of bf16.
};

/// a += alpha * x * yᵀ, where a is stored. If its diagonal is real, it is made so.
struct RankUpdate {
  Scalar alpha;
  Matrix x;
  Matrix y;
  Matrix a;
  bool adds_mirror_image = false;  ///< The update's transpose, or its adjoint if y is conjugated.
};

/// Changes each pair of elements of two vectors.
struct VectorMap {
  enum Kind : int {
    add,    ///< y += scalars[0] * x, unless that scalar is 0.
    scale,  ///< y *= scalars[0], whatever it is.
    copy,   ///< Keeps the bits, and so does `swap`.
    swap,
    rotate,           ///< By a cosine and a sine.
    rotate_modified,  ///< By a flag and the four elements of H.
  };
  Kind kind;
  Matrix x;
  Matrix y;
  Scalar scalars[5] = {};
};

/// Sets each element that `out` stores. In a sum of general real matrices, a and b may have any one
/// type and `out` another.
struct MatrixMap {
  enum Kind : int {
    copy,     ///< a
    sum,      ///< alpha * a + beta * b. A term whose scalar is 0 is not read.
    product,  ///< a times b, element by element.
  };
  Kind kind;
  Matrix out;
  Matrix a;
  Matrix b = {};
  Scalar alpha = {};
  Scalar beta = {};
  Index batch_count = 1;
};

/// Whether it is more than a map within one of BLAS's four types.
CUBLAS_LAZY_SHARED bool converts(const MatrixMap& map) {
  const Type type = map.out.type;
  const auto differs = [&](const Matrix& term, const Scalar& factor) {
    return (term.data != nullptr && term.type != type) || factor.type != type;
  };
  return map.kind == MatrixMap::sum && !is_complex(type) &&
         (type > Type::f64 || differs(map.a, map.alpha) || differs(map.b, map.beta));
}

struct Reduction {
  enum Kind : int { dot, norm, sum_of_magnitudes, greatest, least };
  Kind kind;
  Matrix x;
  Matrix y;
  void* result;
  Type result_type;  ///< Of any result but an index.
  bool has_wide_index;
};

/// Makes a rotation from numbers that all lie in the same kind of memory.
struct RotationSetup {
  enum Kind : int { real, complex, modified };
  Kind kind;
  Type part_type;
  void* operands[5];  ///< In the order of rotg's or rotmg's arguments.
};

/// Replaces b with the x of a * x = alpha * b, for a triangular a. An alpha of 0 gives 0.
struct Solve {
  Scalar alpha;
  Matrix a;
  Matrix b;
  Index batch_count = 1;
  bool is_scaled = false;  ///< Whether b has been multiplied by alpha already.
};

/// LAPACK's: for each row in turn, the row that it was swapped with, counted from 1.
struct Pivots {
  int* data;  ///< Null where there is no pivoting.
  Index batch_step;
  int first_row;  ///< How many rows of the whole matrix lie above the block that these are of.
};

/// a = P * L * U in place, for a block that is no wider than tall.
struct LuFactorisation {
  Matrix a;
  Pivots pivots;
  int* infos;  ///< The first zero pivot of the whole matrix, from 1, or 0. It may be null.
  Index batch_count;
};

/// Solves with the factors of an LU factorisation, or inverts them into b.
struct LuSolve {
  Matrix factors;
  Matrix b;
  Pivots pivots;
  Index batch_count;
  bool is_transposed = false;  ///< Whether `factors` has been.
  int* infos = nullptr;        ///< Only an inversion has them.
};

struct Inversion {
  Matrix a;
  Matrix inverse;
  int* infos;
  Index batch_count;
};

/// a = Q * R in place by Householder reflectors, and b = Qᴴ * b. All but `a` may be absent.
struct QrFactorisation {
  Matrix a;
  Matrix b;
  Matrix taus;
  int* infos;  ///< The first zero on the diagonal of R.
  Index batch_count;
};

struct RowSwaps {
  Matrix b;
  Pivots pivots;
  Index count;
  Index batch_count;
  bool is_backward = false;
};

/// Gives the place of the first zero on each diagonal, from 1, or 0.
struct DiagonalCheck {
  Matrix a;
  int* infos;
  Index batch_count;
};

}  // namespace cublas_lazy
