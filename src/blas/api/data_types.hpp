// NVIDIA's names for the types of elements.
#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <iterator>
#include <optional>

#include "src/blas/ops/views.hpp"

namespace cublas_lazy::blas {

// Old headers have no names for these.
constexpr auto e4m3 = static_cast<cudaDataType>(28);
constexpr auto e5m2 = static_cast<cudaDataType>(29);

/// Nothing for one that we do not compute with.
constexpr std::optional<Type> element_type(cudaDataType type) {
  // In the order of Type.
  constexpr cudaDataType names[] = {CUDA_R_32F, CUDA_R_64F,  CUDA_C_32F, CUDA_C_64F,
                                    CUDA_R_16F, CUDA_R_16BF, CUDA_R_8I,  CUDA_C_8I,
                                    CUDA_R_32I, CUDA_R_8U,   e4m3,       e5m2};
  for (size_t index = 0; index < std::size(names); ++index) {
    if (names[index] == type) return static_cast<Type>(index);
  }
  return std::nullopt;
}

/// For a type that has been checked.
constexpr Type known_type(cudaDataType type) { return element_type(type).value_or(Type::f32); }

inline size_t size_of(cudaDataType type) { return static_cast<size_t>(size_of(known_type(type))); }

template <class Element>
constexpr cudaDataType type_of = CUDA_R_32F;
template <>
inline constexpr cudaDataType type_of<double> = CUDA_R_64F;
template <>
inline constexpr cudaDataType type_of<__half> = CUDA_R_16F;
template <>
inline constexpr cudaDataType type_of<__nv_bfloat16> = CUDA_R_16BF;
template <>
inline constexpr cudaDataType type_of<cuComplex> = CUDA_C_32F;
template <>
inline constexpr cudaDataType type_of<cuDoubleComplex> = CUDA_C_64F;

}  // namespace cublas_lazy::blas
