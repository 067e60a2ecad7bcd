// Strided copies, for the runtime and for cuBLAS's transfers.
#pragma once

#include "src/blas/ops/backend.hpp"

namespace cublas_lazy::builtin {

/// Gives the driver's status. A synchronous copy goes to a default stream. Whether the host waits
/// depends on the kinds of memory and on the kind of copy, for both sorts; the driver decides that,
/// as it does for NVIDIA's runtime.
int transfer(const blas::StridedCopy& copy, cudaStream_t stream, bool is_synchronous);

}  // namespace cublas_lazy::builtin
