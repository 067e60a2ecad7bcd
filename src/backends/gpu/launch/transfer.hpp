// Strided copies, for the runtime and for cuBLAS's transfers.
#pragma once

#include "src/blas/ops/engine.hpp"

namespace cublas_lazy::builtin {

/// The driver tells host from device memory by itself. Gives its status.
int transfer(const blas::StridedCopy& copy, cudaStream_t stream, bool waits);

}  // namespace cublas_lazy::builtin
