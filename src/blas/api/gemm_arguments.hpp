// The arguments of any function of the GEMM family, in cuBLAS's own terms.
#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "src/blas/api/data_types.hpp"
#include "src/blas/ops/problems.hpp"

namespace cublas_lazy::blas {

struct Operand {
  /// The first matrix, or with `Gemm::uses_pointer_arrays` an array of pointers to matrices.
  const void* data = nullptr;
  cudaDataType type = CUDA_R_32F;
  int64_t leading_dimension = 0;
  int64_t batch_stride = 0;  ///< In elements.
  cublasOperation_t operation = CUBLAS_OP_N;
};

/// C = alpha * op(A) * op(B) + beta * C, in column-major order, `batch_count` times.
struct Gemm {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  Operand a;
  Operand b;
  Operand c;
  cudaDataType scalar_type = CUDA_R_32F;  ///< Of alpha and beta, and the least precision of sums.
  const void* alpha = nullptr;
  const void* beta = nullptr;
  bool scalars_on_device = false;
  int64_t batch_count = 1;
  bool uses_pointer_arrays = false;
  /// Whether f32 inputs may be rounded to TF32. With no value the handle's math mode decides.
  std::optional<bool> allows_tf32 = std::nullopt;
  bool allows_emulation = false;
};

/// The rows and columns of a matrix as it lies in memory.
struct Extent {
  int64_t rows;
  int64_t columns;
};

inline Extent stored_extent(const Operand& operand, int64_t rows, int64_t columns) {
  return operand.operation == CUBLAS_OP_N ? Extent{rows, columns} : Extent{columns, rows};
}

/// The types must be supported, and the scalars not null.
Product product_of(const Gemm& problem);

}  // namespace cublas_lazy::blas
