// Other views of the same memory.
#pragma once

#include "src/blas/ops/epilogue.hpp"

namespace cublas_lazy::blas {

using cublas_lazy::size_of;
Type real_type_of(Type type);

/// Column after column, and matrix after matrix.
Matrix dense(void* data, Type type, Index rows, Index columns, Index leading_dimension);

Matrix transposed(Matrix matrix);
Matrix conjugated_if(bool is_wanted, Matrix matrix);

/// cᵀ = bᵀ * aᵀ, which is the same work.
Product transposed(Product product);

/// If the diagonal is special or the matrix symmetric, the block must be square on the diagonal, or
/// else lie wholly to one side of it.
Matrix block_of(Matrix matrix, Range rows, Range columns);

inline Matrix rows_of(const Matrix& matrix, Range rows) {
  return block_of(matrix, rows, {0, matrix.columns});
}

inline Matrix columns_of(const Matrix& matrix, Range columns) {
  return block_of(matrix, {0, matrix.rows}, columns);
}

/// With the rows in the opposite order. The matrix must store all its diagonals.
Matrix upside_down(Matrix matrix);

/// With both rows and columns in the opposite order, which makes an upper triangle a lower one.
Matrix reversed(Matrix square);

Matrix lower_triangle(Matrix matrix, Diagonal diagonal);
Matrix upper_triangle(Matrix matrix, Diagonal diagonal);

/// A symmetric or Hermitian matrix is the sum of these two.
Matrix stored_half(Matrix matrix);
Matrix mirrored_half(const Matrix& matrix);

/// A mask as its bytes.
Matrix aux_as_matrix(const Epilogue& epilogue, const Matrix& d);

/// One column.
Matrix alphas_as_matrix(const Epilogue& epilogue, const Matrix& d);

/// Of a triangle.
inline bool is_lower(const Matrix& matrix) { return matrix.above <= 0; }

/// Whether every element is stored, in full storage, and means what it says.
bool is_general(const Matrix& matrix);
bool stores_nothing(const Matrix& matrix);

}  // namespace cublas_lazy::blas
