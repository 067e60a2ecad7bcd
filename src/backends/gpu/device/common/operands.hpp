// Finds the scalars, and a GEMM's matrices, in a kernel's arguments.
#pragma once

#include "src/backends/gpu/device/common/elements.hpp"

namespace cublas_lazy::builtin {

/// In this form the compiler does not copy the arguments to local memory.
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

/// A 16-bit scalar has the type `Narrow`.
template <class Number, class Narrow = Number>
DEVICE Number value_of(const Scalar& scalar) {
  if constexpr (Parts<Number>::count == 2) {
    if (!is_complex(scalar.type)) return {read_scalar<RealOf<Number>>(scalar), 0};
  } else if constexpr (sizeof(Narrow) == 2 && __is_same(Number, float)) {
    if (scalar.type != Type::f32) return to_float(read_scalar<Narrow>(scalar));
  }
  return conjugated_if(scalar.is_conjugated, read_scalar<Number>(scalar));
}

/// False where k or alpha is 0. A and B must then not be read.
template <class Accumulator>
DEVICE bool has_product(const GemmArguments& arguments) {
  if (arguments.k <= 0) return false;
  const auto alpha = value_of<Accumulator, Half>(arguments.alpha);
  // Sums of int8 can come with the bits of an f32 alpha, which may be -0.
  if constexpr (__is_same(Accumulator, unsigned)) {
    if (arguments.alpha.type == Type::f32) return bit_cast<float>(alpha) != 0;
  }
  return !equals(alpha, 0);
}

template <class Element>
DEVICE Element* matrix_of(const GemmMatrix& matrix, Index batch) {
  return ptx::in_global_memory(
      matrix.is_pointer_array ? static_cast<Element**>(matrix.data)[batch] + matrix.offset
                              : static_cast<Element*>(matrix.data) + batch * matrix.batch_stride);
}

}  // namespace cublas_lazy::builtin
