// Where work goes, and the memory that it may use meanwhile.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <optional>

namespace cublas_lazy::blas {

struct Workspace {
  void* data;
  size_t bytes;
  bool may_be_exceeded = false;  ///< Whether a GEMM that gains by more should borrow that.
};

struct Queue {
  cudaStream_t stream = nullptr;
  std::optional<Workspace> workspace = std::nullopt;
  /// Inside `Backend::with_scratch`, where the workspace is all that there is: to borrow more could
  /// mean to wait for what the call itself holds.
  bool holds_scratch = false;
};

}  // namespace cublas_lazy::blas
