// What the problems do with single elements. The cpu backend loops over these, and kernels spread
// them.
#pragma once

#include "src/blas/ops/numbers.hpp"
#include "src/blas/ops/problems.hpp"

namespace cublas_lazy {

/// What an element of the matrix stands for, given what lies in its place.
template <class Number>
CUBLAS_LAZY_SHARED Number meant_by(const Matrix& matrix, Number stored, bool is_on_diagonal) {
  if (is_on_diagonal && matrix.diagonal != Diagonal::stored)
    return from_real<Number>(matrix.diagonal == Diagonal::unit ? 1 : real_part(stored));
  return conjugated_if(matrix.is_conjugated, stored);
}

/// The scalars of a VectorMap that computes, and what they do.
template <class Number>
class VectorFormula {
 public:
  /// `read` gives a scalar's value.
  template <class Read>
  CUBLAS_LAZY_SHARED VectorFormula(const VectorMap& problem, Read read)
      : first_(read(problem.scalars[0])), is_real_(!is_complex(problem.scalars[0].type)) {
    if (problem.kind == VectorMap::rotate) {
      is_real_ = !is_complex(problem.scalars[1].type);
      x_from_x_ = y_from_y_ = real_part(first_);
      x_from_y_ = read(problem.scalars[1]);
      y_from_x_ = -conjugated_if(true, x_from_y_);
    } else if (problem.kind == VectorMap::rotate_modified && !changes_nothing(problem.kind)) {
      // The flag says which elements of H are implied.
      const RealOf<Number> flag = real_part(first_);
      x_from_x_ = flag == 0 ? 1 : real_part(read(problem.scalars[1]));
      y_from_x_ = flag > 0 ? from_real<Number>(-1) : read(problem.scalars[2]);
      x_from_y_ = flag > 0 ? from_real<Number>(1) : read(problem.scalars[3]);
      y_from_y_ = flag == 0 ? 1 : real_part(read(problem.scalars[4]));
    }
  }

  /// cuBLAS takes any unknown flag for the -2 that stands for the identity.
  CUBLAS_LAZY_SHARED bool changes_nothing(VectorMap::Kind kind) const {
    if (equals(first_, 0)) return kind == VectorMap::add;
    return kind == VectorMap::rotate_modified && !equals(first_, -1) && !equals(first_, 1);
  }

  CUBLAS_LAZY_SHARED void apply(VectorMap::Kind kind, Number& x, Number& y) const {
    if (kind == VectorMap::add) {
      y = plus_product(y, first_, x);
    } else if (kind == VectorMap::scale) {
      y = times(first_, y);
    } else {
      const Number new_x = x_from_x_ * x + times(x_from_y_, y);
      y = y_from_y_ * y + times(y_from_x_, x);
      x = new_x;
    }
  }

 private:
  /// An imaginary part of 0 would turn an infinity into NaN.
  CUBLAS_LAZY_SHARED Number times(Number factor, Number element) const {
    return is_real_ ? real_part(factor) * element : factor * element;
  }

  Number first_;
  bool is_real_;
  RealOf<Number> x_from_x_{};
  RealOf<Number> y_from_y_{};
  Number x_from_y_{};
  Number y_from_x_{};
};

CUBLAS_LAZY_SHARED bool reads_x(VectorMap::Kind kind) { return kind != VectorMap::scale; }
CUBLAS_LAZY_SHARED bool reads_y(VectorMap::Kind kind) { return kind != VectorMap::copy; }
CUBLAS_LAZY_SHARED bool writes_x(VectorMap::Kind kind) { return kind >= VectorMap::swap; }
CUBLAS_LAZY_SHARED bool only_moves(VectorMap::Kind kind) {
  return kind == VectorMap::copy || kind == VectorMap::swap;
}

template <class Number>
struct MatrixFormula {
  CUBLAS_LAZY_SHARED bool reads_a() const { return kind != MatrixMap::sum || !equals(alpha, 0); }
  CUBLAS_LAZY_SHARED bool reads_b() const {
    return kind == MatrixMap::product || (kind == MatrixMap::sum && !equals(beta, 0));
  }

  /// What is not read is given as 0.
  CUBLAS_LAZY_SHARED Number operator()(Number a, Number b) const {
    if (kind == MatrixMap::copy) return a;
    return kind == MatrixMap::product ? a * b : plus_product(alpha * a, beta, b);
  }

  MatrixMap::Kind kind;
  Number alpha;
  Number beta;
};

/// How good a pivot an element is. As with cuBLAS, NaN loses to any number.
template <class Number>
CUBLAS_LAZY_SHARED RealOf<Number> pivot_weight(Number element) {
  const RealOf<Number> size = modulus(element);
  return size >= 0 ? size : -1;
}

/// The row that a pivot names, in its block. One that names no row of it swaps nothing.
CUBLAS_LAZY_SHARED int swapped_with(const Pivots& pivots, Index batch, int row, Index rows) {
  const Index named = Index{pivots.data[batch * pivots.batch_step + row]} - 1 - pivots.first_row;
  return named >= 0 && named < rows ? static_cast<int>(named) : row;
}

/// Notes a block's first zero pivot, counted from 1, unless an earlier block had one.
CUBLAS_LAZY_SHARED void report_zero_pivot(const LuFactorisation& problem, Index batch, int column) {
  if (problem.infos == nullptr) return;
  const int above = problem.pivots.first_row;
  int& info = problem.infos[batch];
  if (above == 0 || (column != 0 && info == 0)) info = above + column;
}

/// LAPACK's Householder reflector, which turns a column into (diagonal, 0, 0, ...).
template <class Number>
struct Reflector {
  using Real = RealOf<Number>;

  /// `tail_squares` is the sum of the squared moduli below the head, after rescaling.
  CUBLAS_LAZY_SHARED Reflector(Number head, Real tail_squares, Rescaling<Real> rescaling)
      : diagonal(head), scale_(rescaling.there) {
    if (tail_squares == 0 && imaginary_part(head) == 0) return;
    head = scale_ * head;
    const Real norm = square_root(squared_modulus(head) + tail_squares);
    const Real beta = real_part(head) < 0 ? norm : -norm;
    const Number difference = head + from_real<Number>(-beta);
    diagonal = from_real<Number>(beta * rescaling.back);
    tau = -1 / beta * difference;
    factor_ = reciprocal(difference);
  }

  /// From an element below the head to that of the reflector's vector.
  CUBLAS_LAZY_SHARED Number normalised(Number element) const {
    return equals(tau, 0) ? element : factor_ * (scale_ * element);
  }

  Number diagonal;
  Number tau{};

 private:
  Real scale_;
  Number factor_{};
};

}  // namespace cublas_lazy
