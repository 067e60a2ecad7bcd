// What the descriptors of a product ask for. The heuristics and Matmul both read them here, so they
// refuse the same things.
#pragma once

#include "src/blas/lt/attributes.hpp"
#include "src/blas/lt/layout.hpp"
#include "src/blas/lt/types.hpp"

namespace cublas_lazy::lt {

/// A, B, C and D.
template <class Value>
using FourOf = std::array<Value, 4>;

struct MatmulRequest {
  /// Rejects what is not valid, or not computed. No pointer is followed, or needed yet.
  MatmulRequest(const void* operation_descriptor, const FourOf<const void*>& layouts,
                const FourOf<const void*>& matrices);

  /// As the backend takes it: transposed if D lies by rows.
  FusedProduct by_columns() const;

  Descriptor operation;
  Layout a;
  Layout b;
  Layout c;
  Layout d;
  Types types;
  PointerMode pointer_mode;
  uint32_t epilogue_bits;
  /// Without alpha and beta. Its C is apart from D.
  FusedProduct problem;
};

/// Fills in the epilogue of a request whose product is described.
void describe_epilogue(MatmulRequest& request);

/// A cuBLAS handle serves as an Lt handle too.
void require_handle(cublasLtHandle_t handle);

}  // namespace cublas_lazy::lt
