// Numbers on the host, and their bytes in each of cuBLAS's data types.
#pragma once

#include <cublas_v2.h>

#include <complex>
#include <vector>

namespace cublas_lazy::bench {

using Number = std::complex<double>;
using Bytes = std::vector<unsigned char>;

// Old headers have no names for these.
constexpr auto e4m3 = static_cast<cudaDataType>(28);
constexpr auto e5m2 = static_cast<cudaDataType>(29);

struct Types {
  cudaDataType input;
  cudaDataType output;
  cudaDataType scalar;
  cublasComputeType_t compute;
};

inline bool is_complex(cudaDataType type) {
  return type == CUDA_C_8I || type == CUDA_C_32F || type == CUDA_C_64F;
}
inline bool is_int8(cudaDataType type) { return type == CUDA_R_8I || type == CUDA_C_8I; }

size_t element_size(cudaDataType type);
Bytes encode(const std::vector<Number>& values, cudaDataType type);
std::vector<Number> decode(const Bytes& bytes, cudaDataType type);

}  // namespace cublas_lazy::bench
