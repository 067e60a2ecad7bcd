#include "src/blas/ops/views.hpp"

#include <algorithm>

namespace cublas_lazy::blas {

Type real_type_of(Type type) {
  switch (type) {
    case Type::c32: return Type::f32;
    case Type::c64: return Type::f64;
    case Type::ci8: return Type::i8;
    default: return type;
  }
}

Matrix dense(void* data, Type type, Index rows, Index columns, Index leading_dimension) {
  return {data, type, rows, columns, 1, leading_dimension, leading_dimension * columns};
}

Matrix transposed(Matrix matrix) {
  std::swap(matrix.rows, matrix.columns);
  std::swap(matrix.row_step, matrix.column_step);
  std::swap(matrix.row_growth, matrix.column_growth);
  std::swap(matrix.below, matrix.above);
  return matrix;
}

Matrix conjugated_if(bool is_wanted, Matrix matrix) {
  matrix.is_conjugated = matrix.is_conjugated != is_wanted;
  return matrix;
}

Product transposed(Product product) {
  const Matrix a = product.a;
  product.a = transposed(product.b);
  product.b = transposed(a);
  product.c = transposed(product.c);
  return product;
}

Matrix block_of(Matrix matrix, Range rows, Range columns) {
  const Index shift = rows.first - columns.first;
  if (shift != 0) {
    if (matrix.symmetry != Symmetry::none)
      matrix = (shift > 0 ? matrix.below : matrix.above) > 0 ? matrix : mirrored_half(matrix);
    matrix.symmetry = Symmetry::none;
    matrix.diagonal = Diagonal::stored;
  }
  matrix.offset = place_of(matrix, rows.first, columns.first);
  matrix.row_step += matrix.row_growth * rows.first;
  matrix.column_step += matrix.column_growth * columns.first;
  matrix.rows = rows.end - rows.first;
  matrix.columns = columns.end - columns.first;
  matrix.below -= shift;
  matrix.above += shift;
  return matrix;
}

Matrix upside_down(Matrix matrix) {
  matrix.offset = place_of(matrix, matrix.rows - 1, 0);
  matrix.row_step = matrix.row_growth * (2 - matrix.rows) - matrix.row_step;
  return matrix;
}

Matrix reversed(Matrix square) {
  square = transposed(upside_down(transposed(upside_down(square))));
  std::swap(square.below, square.above);
  return square;
}

Matrix lower_triangle(Matrix matrix, Diagonal diagonal) {
  matrix.above = 0;
  matrix.diagonal = diagonal;
  return matrix;
}

Matrix upper_triangle(Matrix matrix, Diagonal diagonal) {
  matrix.below = 0;
  matrix.diagonal = diagonal;
  return matrix;
}

Matrix stored_half(Matrix matrix) {
  matrix.symmetry = Symmetry::none;
  return matrix;
}

Matrix mirrored_half(const Matrix& matrix) {
  Matrix half =
      conjugated_if(matrix.symmetry == Symmetry::hermitian, transposed(stored_half(matrix)));
  (is_lower(half) ? half.above : half.below) = -1;
  half.diagonal = Diagonal::stored;
  return half;
}

Matrix alphas_as_matrix(const Epilogue& epilogue, const Matrix& d) {
  Matrix alphas =
      dense(epilogue.alphas.data, d.type == Type::f64 ? Type::f64 : Type::f32, d.rows, 1, d.rows);
  alphas.batch_step = epilogue.alphas.batch_step;
  alphas.is_pointer_array = d.is_pointer_array;
  return alphas;
}

Matrix aux_as_matrix(const Epilogue& epilogue, const Matrix& d) {
  const auto& [data, step, batch_step] = epilogue.aux;
  if (!uses_mask(epilogue.activation))
    return {data, epilogue.aux_type, d.rows, d.columns, 1, step, batch_step};
  return {data, Type::u8, (d.rows + 7) / 8, d.columns, 1, step / 8, batch_step / 8};
}

bool is_general(const Matrix& matrix) {
  return matrix.below >= matrix.rows - 1 && matrix.above >= matrix.columns - 1 &&
         matrix.diagonal == Diagonal::stored && matrix.row_growth == 0 && matrix.column_growth == 0;
}

bool stores_nothing(const Matrix& matrix) {
  return matrix.rows <= 0 || matrix.columns <= 0 || matrix.below + matrix.above < 0 ||
         matrix.below <= -matrix.columns || matrix.above <= -matrix.rows;
}

}  // namespace cublas_lazy::blas
