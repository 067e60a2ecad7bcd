#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace cublas_lazy::blas {

struct Workspace {
  void* data;
  size_t bytes;
};

struct HandleState {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  std::optional<Workspace> workspace = std::nullopt;  ///< The caller's own.
  uint64_t context = 0;  ///< The engine's number for where it was made.
};

}  // namespace cublas_lazy::blas
