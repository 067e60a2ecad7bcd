// The elements of one matrix of a batch, in any storage.
#pragma once

#include <cstdint>

#include "src/blas/ops/formulas.hpp"
#include "src/blas/ops/host_numbers.hpp"
#include "src/blas/ops/views.hpp"

namespace cublas_lazy::cpu {

/// Sums of int8 wrap as on the GPU, which only unsigned arithmetic may do in C++.
using WrappingInt = uint32_t;

/// What `place_of` counts from.
template <class Element>
Element* member_of(const Matrix& matrix, Index batch) {
  return matrix.is_pointer_array ? static_cast<Element**>(matrix.data)[batch]
                                 : static_cast<Element*>(matrix.data) + batch * matrix.batch_step;
}

/// Gives them as a `Number`, which for 16-bit types is float.
template <class Number, class Stored = Number>
class Elements {
 public:
  explicit Elements(const Matrix& matrix, Index batch = 0)
      : matrix_(matrix), start_(member_of<Stored>(matrix, batch)) {}

  /// What lies in its place.
  Number at(Index row, Index column = 0) const {
    return blas::load_as<Number, Stored>(start_, place_of(matrix_, row, column));
  }

  /// What it stands for.
  Number operator()(Index row, Index column = 0) const {
    if (!is_stored(matrix_, row, column)) return {};
    return meant_by(matrix_, at(row, column), row == column);
  }

  void set(Index row, Index column, Number value) const {
    if (row == column && matrix_.diagonal == Diagonal::real)
      value = from_real<Number>(real_part(value));
    blas::store_as<Stored>(start_, place_of(matrix_, row, column), value);
  }

  void swap_rows(Index one, Index other) const {
    for (Index column = 0; column < matrix_.columns; ++column) {
      const Number held = at(one, column);
      set(one, column, at(other, column));
      set(other, column, held);
    }
  }

 private:
  const Matrix& matrix_;
  void* start_;
};

inline void* start_of_member(const Matrix& matrix, Index batch) {
  return member_of<char>(matrix, matrix.is_pointer_array ? batch : batch * size_of(matrix.type));
}

/// Those of a general real matrix whose type is known only at run time.
class AnyRealElements {
 public:
  AnyRealElements(const Matrix& matrix, Index batch)
      : matrix_(matrix), start_(start_of_member(matrix, batch)) {}

  double operator()(Index row, Index column) const {
    return blas::load_real(start_, matrix_.type, place_of(matrix_, row, column));
  }

  void set(Index row, Index column, double value) const {
    blas::store_real(start_, matrix_.type, place_of(matrix_, row, column), value);
  }

 private:
  const Matrix& matrix_;
  void* start_;
};

/// Calls `visit` with the row and the column of each.
template <class Visit>
void for_each_stored(const Matrix& matrix, Visit visit) {
  const Matrix by_columns = blas::transposed(matrix);
  for (Index column = 0; column < matrix.columns; ++column) {
    const Range rows = stored_columns(by_columns, column);
    for (Index row = rows.first; row < rows.end; ++row) visit(row, column);
  }
}

/// Calls `visit` with a number of the type, which is one of BLAS's four.
template <class Visit>
void with_number(Type type, Visit visit) {
  switch (type) {
    case Type::f64: return visit(double{});
    case Type::c32: return visit(Complex<float>{});
    case Type::c64: return visit(Complex<double>{});
    default: return visit(float{});
  }
}

/// Calls `visit` with a number to compute with and one that is stored, for the 16-bit types too.
template <class Visit>
void with_stored_number(Type type, Visit visit) {
  if (type == Type::f16) return visit(float{}, __half{});
  if (type == Type::bf16) return visit(float{}, __nv_bfloat16{});
  with_number(type, [&](auto number) { visit(number, number); });
}

}  // namespace cublas_lazy::cpu
