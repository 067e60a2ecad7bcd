// Strided copies, for the runtime and for cuBLAS's transfers.
#pragma once

#include "src/blas/ops/backend.hpp"
#include "src/core/driver_api.hpp"

namespace cublas_lazy::builtin {

/// Of the end of a copy that lies on the host in the kind `host_on_this_side`.
inline driver::CUmemorytype memory_type(cudaMemcpyKind kind, cudaMemcpyKind host_on_this_side) {
  return kind == cudaMemcpyDefault                                   ? driver::CU_MEMORYTYPE_UNIFIED
         : kind == cudaMemcpyHostToHost || kind == host_on_this_side ? driver::CU_MEMORYTYPE_HOST
                                                                     : driver::CU_MEMORYTYPE_DEVICE;
}

/// Gives the driver's status. A synchronous copy goes to a default stream. Whether the host waits
/// depends on the kinds of memory and on the kind of copy, for both sorts; the driver decides that,
/// as it does for NVIDIA's runtime.
int transfer(const blas::StridedCopy& copy, cudaStream_t stream, bool is_synchronous);

}  // namespace cublas_lazy::builtin
