// Products with a matrix of any structure: all of level 2 and 3 that solves nothing.
#pragma once

#include "src/blas/ops/backend.hpp"

namespace cublas_lazy::blas {

/// Only one of a and c may have a structure. Band and packed storage take a single column.
void multiply(const Product& problem, const Queue& queue);

/// For a triangular a, a beta of 0, and a b that is c.
void multiply_in_place(const Product& problem, const Queue& queue);

/// Transposes the problem if the output lies by rows, so that its writes are neighbours.
void map_by_columns(MatrixMap problem, const Queue& queue);

/// `from` may have any structure, and what it does not store counts.
void copy_matrix(const Matrix& from, const Matrix& to, Index batch_count, const Queue& queue);

/// Where it is stored. A factor of 0 gives 0, whatever was there.
void scale(const Scalar& factor, const Matrix& matrix, Index batch_count, const Queue& queue);

}  // namespace cublas_lazy::blas
