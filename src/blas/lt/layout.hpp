// From a layout descriptor to an operand.
#pragma once

#include "src/blas/api/arguments.hpp"
#include "src/blas/lt/descriptor.hpp"

namespace cublas_lazy::lt {

struct Layout {
  /// Rejects one that is not valid, or that we do not compute with. An operand that is only read
  /// may have a leading dimension of 0 if it `may_repeat`.
  Layout(const void* descriptor, const void* data, bool may_repeat = false);

  /// op(matrix), by an attribute of the operation's descriptor.
  Matrix operated(const Descriptor& operation, int attribute) const;

  bool is_same_as(const Layout& other) const;
  void require_batch_like(const Layout& other) const;

  cudaDataType type;
  Matrix matrix;
  Index batch_count;
  bool is_by_rows;
};

void require_extent(const char* name, const Matrix& operand, Index rows, Index columns);

}  // namespace cublas_lazy::lt
