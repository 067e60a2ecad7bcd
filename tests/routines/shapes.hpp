// How large the operands of a valid call are.
#pragma once

#include "tests/routines/routines.hpp"

namespace cublas_lazy::test {

/// One member of a batch, as it lies in memory. A vector is one row, and a packed matrix too.
struct Shape {
  size_t rows;
  size_t columns;
  size_t pitch;  ///< From one column to the next.

  size_t elements() const { return (columns - 1) * pitch + rows; }
};

Shape shape_of(const Routine& routine, const Case& values, const std::string& operand);

/// Whether it has a part for each member of a batch, and not a single one for all.
bool is_batched(const Routine& routine, const Parameter& operand);

/// Sets each leading dimension and batch stride to the least that is valid, plus `padding`.
void fit_strides(const Routine& routine, Case& values, int padding);

/// Where in A the diagonal element of a column lies.
size_t diagonal_place(const Routine& routine, const Case& values, size_t column);

}  // namespace cublas_lazy::test
