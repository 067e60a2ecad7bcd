// cuBLAS 10 takes a data type where later releases take a compute type.
#pragma once

#include <initializer_list>

#include "src/bridge/blas/handle_state.hpp"

namespace cublas_lazy::bridge {

/// Rejects the call if 10 lacks one of the types, as it does bf16 and fp8.
void require_types_of_10(std::initializer_list<cudaDataType> types);

/// NVIDIA lists wrong results for larger batches on the tensor cores of 10.
constexpr int most_members_on_10 = 65535;

/// The tensor cores of 10 take these only by rounding them to f16.
inline bool is_single_precision(cudaDataType type) {
  return type == CUDA_R_32F || type == CUDA_C_32F;
}

}  // namespace cublas_lazy::bridge
