#include "tests/agreement/dense.hpp"

#include <cmath>

namespace cublas_lazy::test {
namespace {

template <class Element>
Dense made_of(size_t rows, size_t columns, Element element) {
  Dense made(rows, columns);
  for (size_t column = 0; column < columns; ++column) {
    for (size_t row = 0; row < rows; ++row) made(row, column) = element(row, column);
  }
  return made;
}

}  // namespace

Dense::Dense(const Operand& operand, size_t member)
    : Dense(made_of(operand.shape.rows, operand.shape.columns,
                    [&](size_t row, size_t column) { return operand.at(member, row, column); })) {}

Dense Dense::identity(size_t order) {
  return made_of(order, order, [](size_t row, size_t column) { return row == column ? 1 : 0; });
}

void Dense::store(Operand& operand, size_t member) const {
  for (size_t index = 0; index < elements_.size(); ++index)
    operand.at(member, index % rows, index / rows) = elements_[index];
}

Dense Dense::with_operation(int operation) const {
  if (operation == CUBLAS_OP_N) return *this;
  return made_of(columns, rows, [&](size_t across, size_t down) {
    return operation == CUBLAS_OP_C ? std::conj((*this)(down, across)) : (*this)(down, across);
  });
}

Dense Dense::top(size_t count) const { return made_of(count, columns, std::cref(*this)); }

Dense Dense::upper_triangle() const {
  return made_of(rows, columns, [&](size_t row, size_t column) {
    return row <= column ? (*this)(row, column) : 0;
  });
}

Dense Dense::unit_lower_triangle() const {
  return made_of(rows, columns, [&](size_t row, size_t column) {
    return row > column ? (*this)(row, column) : row == column ? 1 : 0;
  });
}

Dense Dense::moduli() const {
  return made_of(rows, columns,
                 [&](size_t row, size_t column) { return std::abs((*this)(row, column)); });
}

void Dense::swap_rows(size_t one, size_t other) {
  for (size_t column = 0; column < columns; ++column)
    std::swap((*this)(one, column), (*this)(other, column));
}

double Dense::largest() const {
  double most = 0;
  for (const Number element : elements_) {
    if (std::isnan(std::abs(element))) return std::abs(element);
    most = std::max(most, std::abs(element));
  }
  return most;
}

Dense operator*(const Dense& a, const Dense& b) {
  Dense product(a.rows, b.columns);
  for (size_t column = 0; column < b.columns; ++column) {
    for (size_t along = 0; along < a.columns; ++along) {
      const Number factor = b(along, column);
      if (factor == 0.0) continue;
      for (size_t row = 0; row < a.rows; ++row) product(row, column) += a(row, along) * factor;
    }
  }
  return product;
}

Dense operator-(const Dense& a, const Dense& b) {
  return made_of(a.rows, a.columns,
                 [&](size_t row, size_t column) { return a(row, column) - b(row, column); });
}

}  // namespace cublas_lazy::test
