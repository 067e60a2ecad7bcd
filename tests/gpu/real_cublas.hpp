// NVIDIA's cuBLAS of this build's release, loaded beside the builtin backend.
#pragma once

#include <cublas_v2.h>

#include "src/blas/api/gemm_arguments.hpp"
#include "src/core/signatures.hpp"

namespace cublas_lazy::test {

/// Ours or theirs.
struct GemmLibrary {
  /// Through cublasGemmEx, or for a batch its strided form.
  cublasStatus_t run(const blas::Gemm& gemm, cublasComputeType_t compute) const;

  cublasHandle_t handle = nullptr;
  signature_cublasGemmEx* one = cublasGemmEx;
  signature_cublasGemmStridedBatchedEx* strided = cublasGemmStridedBatchedEx;
};

/// Its handle is null if it could not be loaded or started.
GemmLibrary load_real_cublas(cublasMath_t mode);

extern const char* const real_cublas_path;

}  // namespace cublas_lazy::test
