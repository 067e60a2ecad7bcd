// What a cublasLtMatmulAlgo_t of ours holds. Programs copy these and keep them in files, so one has
// no pointer, and whatever it holds can only make a product slower.
#pragma once

#include <cublasLt.h>

#include "src/blas/ops/lt_backend.hpp"

namespace cublas_lazy::lt {

/// By the numbers of their attributes.
enum Setting {
  id,
  tile,
  splits,
  reduction_scheme,
  swizzle,
  custom_option,
  stages,
  inner_shape,
  cluster_shape
};

struct StoredAlgorithm {
  /// Rejects anything else with this status.
  static StoredAlgorithm in(const cublasLtMatmulAlgo_t* memory, int status);

  static StoredAlgorithm of(const blas::Algorithm& algorithm, const FusedProduct& problem);

  void put_in(cublasLtMatmulAlgo_t* memory) const;

  /// Nothing if it has a setting that its capabilities do not list.
  std::optional<blas::Algorithm> configured() const;

  uint32_t tag;
  uint32_t implementation_flags;
  uint32_t settings[cluster_shape + 1];
  uint32_t own_tile;
  uint32_t can_split;
  uint32_t has_fused_epilogue;
};

}  // namespace cublas_lazy::lt
