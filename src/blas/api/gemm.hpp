// What every function of the GEMM family does once it has described its product.
#pragma once

#include "src/blas/api/gemm_arguments.hpp"
#include "src/blas/api/handle.hpp"

namespace cublas_lazy::blas {

/// cuBLAS still takes the data types that stood in the place of the compute type in 10.
cublasComputeType_t as_compute_type(cublasComputeType_t given);

/// The type of alpha and beta that a GemmEx compute type implies, if that is known.
std::optional<cudaDataType> scalar_type_for(cublasComputeType_t compute, cudaDataType c_type);

inline bool is_empty(const Gemm& problem) {
  return problem.m == 0 || problem.n == 0 || problem.batch_count == 0;
}

bool is_gemm_of(cudaDataType scalar, cudaDataType inputs, cudaDataType output);
bool permits_tf32(cublasComputeType_t compute);
bool permits_emulation(cublasComputeType_t compute);

void check_types(const Gemm& problem);

/// The sizes, operations and leading dimensions.
void check_shape(const Gemm& problem);

/// Checks the problem as cuBLAS does, and hands the backend whatever work there is.
void run(const HandleState& handle, const Gemm& problem);

/// The same, for a caller that has checked the types and the shape in an order of its own.
void run_checked(const HandleState& handle, Gemm problem);

}  // namespace cublas_lazy::blas
