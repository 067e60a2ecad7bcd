#include "src/blas/ops/gemm.hpp"

#include <complex>
#include <cstring>

namespace cublas_lazy::blas {
namespace {

template <class Scalar>
Scalar load(const void* scalar) {
  Scalar value{};
  std::memcpy(static_cast<void*>(&value), scalar, sizeof value);
  return value;
}

}  // namespace

size_t size_of(cudaDataType type) {
  switch (type) {
    case CUDA_R_8I: return 1;
    case CUDA_R_16F:
    case CUDA_R_16BF:
    case CUDA_C_8I: return 2;
    case CUDA_R_64F:
    case CUDA_C_32F: return 8;
    case CUDA_C_64F: return 16;
    default: return 4;
  }
}

bool scalar_equals(const void* scalar, cudaDataType type, int value) {
  const auto real = static_cast<float>(value);
  switch (type) {
    case CUDA_R_16F: return __half2float(load<__half>(scalar)) == real;
    case CUDA_R_32I: return load<int32_t>(scalar) == value;
    case CUDA_R_64F: return load<double>(scalar) == value;
    case CUDA_C_32F: return load<std::complex<float>>(scalar) == real;
    case CUDA_C_64F: return load<std::complex<double>>(scalar) == static_cast<double>(value);
    default: return load<float>(scalar) == real;
  }
}

}  // namespace cublas_lazy::blas
