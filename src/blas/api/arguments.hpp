// From cuBLAS's arguments to operands. Each function rejects what is not valid, and names it.
#pragma once

#include "src/blas/api/call.hpp"
#include "src/blas/ops/host_numbers.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::blas {

using Operation = cublasOperation_t;
using FillMode = cublasFillMode_t;
using DiagonalType = cublasDiagType_t;
using SideMode = cublasSideMode_t;

void check_size(const char* name, Index size);
void check_at_least(const char* complaint, Index value, Index least);
void check_stride(Index stride);

/// For the few routines in which cuBLAS lets an empty matrix have a leading dimension of 0.
inline Index at_least_1_if_empty(Index order, Index leading_dimension) {
  return order == 0 && leading_dimension == 0 ? 1 : leading_dimension;
}

/// cuBLAS lets the writes race, and gives any result.
void check_output_stride(Index stride, Index count);

/// cuBLAS takes a negative size in a GEMV for an empty one.
bool is_empty_gemv(Index m, Index n);

bool is_transposing(Operation operation);
bool is_lower(FillMode fill);
bool is_left(SideMode side);
Diagonal diagonal_for(DiagonalType type);

/// With a negative stride the first element is the last in memory.
Matrix vector_of(Type type, const void* data, Index count, Index stride);

Matrix full_matrix(Type type, const void* data, Index rows, Index columns, Index leading_dimension);
Matrix band_matrix(Type type, const void* data, Index rows, Index columns, Index below, Index above,
                   Index leading_dimension);

// One triangle of a square matrix, in each kind of storage.
Matrix full_triangle(Type type, const void* data, FillMode fill, Index order,
                     Index leading_dimension);
Matrix band_triangle(Type type, const void* data, FillMode fill, Index order, Index diagonals,
                     Index leading_dimension);
Matrix packed_triangle(Type type, const void* data, FillMode fill, Index order);

/// The whole matrix that a triangle stands for.
Matrix with_symmetry(Symmetry symmetry, Matrix triangle);
/// A triangle that is written, of a matrix with that symmetry.
Matrix as_output(Symmetry symmetry, Matrix triangle);
Matrix with_diagonal(DiagonalType type, Matrix triangle);
Matrix with_operation(Operation operation, const Matrix& matrix);
Matrix as_pointer_array(Matrix matrix);

/// op(matrix), which has `rows` rows.
Matrix operated_matrix(Type type, const void* data, Operation operation, Index rows, Index columns,
                       Index leading_dimension);

/// For an operand that will be read or written, before any work is queued: that it is not null, is
/// aligned, and lies in memory.
void check_operand(const char* name, const Matrix& operand, Index batch_count = 1);

}  // namespace cublas_lazy::blas
