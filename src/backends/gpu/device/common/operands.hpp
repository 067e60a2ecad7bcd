// Finds a GEMM's scalars and matrices in its arguments.
#pragma once

#include "src/backends/gpu/device/common/elements.hpp"

namespace cublas_lazy::builtin {

/// Unlike value_of, it keeps the compiler from copying the arguments to local memory.
template <class Number>
DEVICE Number read_scalar(const Scalar& scalar) {
  Number number;
  __builtin_memcpy(&number, scalar.value, sizeof number);
  if (scalar.on_device != nullptr) {
    number = *ptx::in_global_memory(static_cast<const Number*>(scalar.on_device));
    ptx::compiler_fence();
  }
  return number;
}

template <class Accumulator>
DEVICE Accumulator scalar_of(const GemmArguments& arguments, const Scalar& scalar) {
  if constexpr (__is_same(Accumulator, float)) {
    if (arguments.scalar_storage == Storage::f16) return to_float(read_scalar<Half>(scalar));
  }
  return read_scalar<Accumulator>(scalar);
}

/// False where k or alpha is 0. A and B must then not be read.
template <class Accumulator>
DEVICE bool has_product(const GemmArguments& arguments) {
  return arguments.k > 0 && !equals(scalar_of<Accumulator>(arguments, arguments.alpha), 0);
}

template <class Element>
DEVICE Element* matrix_of(const GemmMatrix& matrix, Index batch) {
  return ptx::in_global_memory(matrix.is_pointer_array ? static_cast<Element**>(matrix.data)[batch]
                                                       : static_cast<Element*>(matrix.data) +
                                                             batch * matrix.batch_stride);
}

}  // namespace cublas_lazy::builtin
