// The combinations of types that Lt multiplies.
#pragma once

#include <cublas_v2.h>

#include <optional>

#include "src/blas/ops/epilogue.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::lt {

struct Types {
  cublasComputeType_t compute;
  cudaDataType scale;
  cudaDataType a;
  cudaDataType b;
  cudaDataType c;
  cudaDataType d;
};

/// Nothing if they are computed.
std::optional<CallError> objection_to(const Types& types);

/// A product of these types with no elements, which says what kernels they have.
FusedProduct empty_product_of(const Types& types);

}  // namespace cublas_lazy::lt
