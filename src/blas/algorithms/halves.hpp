// How the recursive algorithms cut a matrix in two.
#pragma once

#include <utility>

#include "src/blas/ops/views.hpp"

namespace cublas_lazy::blas {

/// At a round number, so that the blocks stay aligned and fill a GEMM's tiles.
inline Index middle_of(Index size) {
  const Index unit = size > 256 ? 128 : size > 64 ? 64 : size > 32 ? 32 : 1;
  return ((size + 1) / 2 + unit - 1) / unit * unit;
}

/// Of a triangle: the rows of `later` have elements in the columns of `earlier`.
struct Halves {
  explicit Halves(const Matrix& triangle)
      : earlier{0, middle_of(triangle.rows)}, later{earlier.end, triangle.rows} {
    if (!is_lower(triangle)) std::swap(earlier, later);
  }

  Range earlier;
  Range later;
};

}  // namespace cublas_lazy::blas
