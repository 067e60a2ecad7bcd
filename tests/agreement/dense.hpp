// Plain matrices in f64, for judging the residuals of solves and factorisations.
#pragma once

#include "tests/agreement/trial.hpp"

namespace cublas_lazy::test {

class Dense {
 public:
  Dense(size_t its_rows, size_t its_columns)
      : rows(its_rows), columns(its_columns), elements_(rows * columns) {}
  Dense(const Operand& operand, size_t member);
  static Dense identity(size_t order);

  Number& operator()(size_t row, size_t column) { return elements_[row + column * rows]; }
  Number operator()(size_t row, size_t column) const { return elements_[row + column * rows]; }

  void store(Operand& operand, size_t member) const;

  Dense with_operation(int operation) const;
  Dense top(size_t count) const;
  Dense upper_triangle() const;
  Dense unit_lower_triangle() const;
  Dense moduli() const;
  void swap_rows(size_t one, size_t other);

  /// The largest modulus; NaN if there is one.
  double largest() const;

  size_t rows;
  size_t columns;

 private:
  std::vector<Number> elements_;
};

Dense operator*(const Dense& a, const Dense& b);
Dense operator-(const Dense& a, const Dense& b);

}  // namespace cublas_lazy::test
