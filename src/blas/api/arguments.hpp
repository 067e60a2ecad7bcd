// From cuBLAS's arguments to those of a problem.
#pragma once

#include <cstring>

#include "loader/os/log.hpp"
#include "src/blas/api/handle.hpp"
#include "src/blas/ops/gemm.hpp"
#include "src/blas/ops/problems.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::blas {

inline Scalar scalar_of(const void* value, size_t size, bool is_on_device) {
  require(value != nullptr, CUBLAS_STATUS_INVALID_VALUE, "alpha or beta is null");
  Scalar scalar{is_on_device ? value : nullptr, {}};
  if (!is_on_device) std::memcpy(scalar.value, value, size);
  return scalar;
}

template <class Value>
Scalar scalar_of(const HandleState& handle, const Value* value) {
  return scalar_of(value, sizeof(Value), handle.pointer_mode == CUBLAS_POINTER_MODE_DEVICE);
}

/// What such a scalar multiplies is not read, and may be null.
inline bool is_known_zero(const Scalar& scalar, cudaDataType type) {
  return scalar.on_device == nullptr && scalar_equals(scalar.value, type, 0);
}

/// cuBLAS lets the writes race, and gives any result.
inline void check_output_stride(Index stride, Index count) {
  require(stride != 0 || count == 1, CUBLAS_STATUS_INVALID_VALUE,
          "the stride of the output is zero");
}

/// cuBLAS takes a negative size in a GEMV for an empty one.
inline bool is_empty_gemv(Index m, Index n) {
  if (m < 0 || n < 0) log_once(LogLevel::warn, "gemv: a size is negative, so nothing is computed");
  return m <= 0 || n <= 0;
}

/// With a negative stride the first element is the last in memory.
template <class Element>
View vector_of(const Element* data, Index count, Index stride) {
  require(data != nullptr, CUBLAS_STATUS_INVALID_VALUE, "a vector is null");
  Index span = 0;
  require(!__builtin_mul_overflow(count - 1, stride, &span) && span < INT64_MAX / 16 &&
              span > INT64_MIN / 16,
          CUBLAS_STATUS_INVALID_VALUE, "the sizes reach past the end of memory");
  return {const_cast<Element*>(data) - (stride < 0 ? span : 0), stride, 0, false};
}

/// op(matrix), which has `rows` rows.
inline View matrix_of(const void* data, cublasOperation_t operation, Index rows, Index columns,
                      Index leading_dimension) {
  const bool is_plain = operation == CUBLAS_OP_N;
  require(is_plain || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C,
          CUBLAS_STATUS_INVALID_VALUE, "an operation is not N, T or C");
  require(rows >= 0 && columns >= 0, CUBLAS_STATUS_INVALID_VALUE, "a size is negative");
  require(leading_dimension >= std::max<Index>(is_plain ? rows : columns, 1),
          CUBLAS_STATUS_INVALID_VALUE, "a leading dimension is too small");
  return {const_cast<void*>(data), is_plain ? 1 : leading_dimension,
          is_plain ? leading_dimension : 1, operation == CUBLAS_OP_C};
}

}  // namespace cublas_lazy::blas
