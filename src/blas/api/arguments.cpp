#include "src/blas/api/arguments.hpp"

#include <algorithm>
#include <cmath>

#include "loader/base/text.hpp"
#include "loader/os/log.hpp"
#include "src/blas/ops/backend.hpp"

namespace cublas_lazy::blas {
namespace {

/// No sum of a few such spans, in bytes, overflows.
void check_span(Index count, Index step) {
  require(std::fabs(static_cast<double>(count) * static_cast<double>(step)) < 0x1p56,
          CUBLAS_STATUS_INVALID_VALUE, "the sizes reach past the end of memory");
}

void check_choice(int value, int choices, const char* complaint) {
  if (value < 0 || value >= choices)
    reject(CUBLAS_STATUS_INVALID_VALUE, complaint, concat("it is ", value));
}

Matrix one_triangle(FillMode fill, const Matrix& square) {
  return (is_lower(fill) ? lower_triangle : upper_triangle)(square, Diagonal::stored);
}

}  // namespace

void check_size(const char* name, Index size) {
  if (size < 0) reject(CUBLAS_STATUS_INVALID_VALUE, "a size is negative", concat(name, " ", size));
}

void check_at_least(const char* complaint, Index value, Index least) {
  if (value < least) {
    reject(CUBLAS_STATUS_INVALID_VALUE, complaint,
           concat("it is ", value, " and must be at least ", least));
  }
}

void check_stride(Index stride) {
  require(stride != 0, CUBLAS_STATUS_INVALID_VALUE, "the stride of a vector is zero");
}

void check_output_stride(Index stride, Index count) {
  require(stride != 0 || count == 1, CUBLAS_STATUS_INVALID_VALUE,
          "the stride of the output is zero");
}

bool is_empty_gemv(Index m, Index n) {
  if (m < 0 || n < 0) log_once(LogLevel::warn, "gemv: a size is negative, so nothing is computed");
  return m <= 0 || n <= 0;
}

bool is_transposing(Operation operation) {
  check_choice(operation, 3, "an operation is not N, T or C");
  return operation != CUBLAS_OP_N;
}

bool is_lower(FillMode fill) {
  check_choice(fill, 2, "the fill mode is neither lower nor upper");
  return fill == CUBLAS_FILL_MODE_LOWER;
}

bool is_left(SideMode side) {
  check_choice(side, 2, "the side is neither left nor right");
  return side == CUBLAS_SIDE_LEFT;
}

Diagonal diagonal_for(DiagonalType type) {
  check_choice(type, 2, "the diagonal is neither unit nor non-unit");
  return type == CUBLAS_DIAG_UNIT ? Diagonal::unit : Diagonal::stored;
}

Matrix vector_of(Type type, const void* data, Index count, Index stride) {
  check_span(count, 1);
  if (count <= 1) stride = 1;
  check_span(count, stride);
  Matrix vector{const_cast<void*>(data), type, count, 1, stride};
  if (stride < 0) vector.offset = (1 - count) * stride;
  return vector;
}

Matrix full_matrix(Type type, const void* data, Index rows, Index columns,
                   Index leading_dimension) {
  check_size("rows", rows);
  check_size("columns", columns);
  check_at_least("a leading dimension is too small", leading_dimension, std::max<Index>(rows, 1));
  if (rows > 0) check_span(columns, columns > 1 ? leading_dimension : rows);
  return {const_cast<void*>(data),
          type,
          rows,
          columns,
          1,
          columns > 1 ? leading_dimension : std::max<Index>(rows, 1)};
}

Matrix band_matrix(Type type, const void* data, Index rows, Index columns, Index below, Index above,
                   Index leading_dimension) {
  check_size("rows", rows);
  for (const Index diagonals : {below, above}) {
    check_size("diagonals", diagonals);
    check_span(diagonals, 1);
  }
  Matrix band = full_matrix(type, data, below + above + 1, columns, leading_dimension);
  band.rows = rows;
  band.offset = above;
  band.column_step -= 1;
  band.below = below;
  band.above = above;
  return band;
}

Matrix full_triangle(Type type, const void* data, FillMode fill, Index order,
                     Index leading_dimension) {
  return one_triangle(fill, full_matrix(type, data, order, order, leading_dimension));
}

Matrix band_triangle(Type type, const void* data, FillMode fill, Index order, Index diagonals,
                     Index leading_dimension) {
  return band_matrix(type, data, order, order, is_lower(fill) ? diagonals : 0,
                     is_lower(fill) ? 0 : diagonals, leading_dimension);
}

Matrix packed_triangle(Type type, const void* data, FillMode fill, Index order) {
  Matrix packed = full_triangle(type, data, fill, order, std::max<Index>(order, 1));
  packed.column_step = is_lower(fill) ? order - 1 : 1;
  packed.column_growth = is_lower(fill) ? -1 : 1;
  return packed;
}

Matrix with_symmetry(Symmetry symmetry, Matrix triangle) {
  triangle.symmetry = symmetry;
  return as_output(symmetry, triangle);
}

Matrix as_output(Symmetry symmetry, Matrix triangle) {
  if (symmetry == Symmetry::hermitian) triangle.diagonal = Diagonal::real;
  return triangle;
}

Matrix with_diagonal(DiagonalType type, Matrix triangle) {
  triangle.diagonal = diagonal_for(type);
  return triangle;
}

Matrix with_operation(Operation operation, const Matrix& matrix) {
  if (!is_transposing(operation)) return matrix;
  return conjugated_if(operation == CUBLAS_OP_C, transposed(matrix));
}

Matrix as_pointer_array(Matrix matrix) {
  matrix.is_pointer_array = true;
  return matrix;
}

Matrix operated_matrix(Type type, const void* data, Operation operation, Index rows, Index columns,
                       Index leading_dimension) {
  if (is_transposing(operation)) std::swap(rows, columns);
  return with_operation(operation, full_matrix(type, data, rows, columns, leading_dimension));
}

void check_operand(const char* name, const Matrix& operand, Index batch_count) {
  if (stores_nothing(operand)) return;
  if (operand.data == nullptr) reject(CUBLAS_STATUS_INVALID_VALUE, "an operand is null", name);
  const auto alignment = static_cast<uintptr_t>(
      operand.is_pointer_array ? Index{sizeof(void*)} : size_of(real_type_of(operand.type)));
  // On a GPU that would be a fault, which ends all use of it.
  if (reinterpret_cast<uintptr_t>(operand.data) % alignment != 0 && !backend().is_on_host())
    reject(CUBLAS_STATUS_INVALID_VALUE, "an operand is not aligned to its elements", name);
  check_span(batch_count - 1, operand.batch_step);
  backend().check_bounds(name, operand, batch_count);
}

}  // namespace cublas_lazy::blas
