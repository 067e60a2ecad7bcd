// Set and Get, Vector and Matrix. `Int` is int, or int64_t for the _64 forms.
#include "loader/base/text.hpp"
#include "src/blas/api/api.hpp"
#include "src/blas/ops/backend.hpp"

namespace cublas_lazy::blas {
namespace {

constexpr cudaMemcpyKind to_device = cudaMemcpyHostToDevice;
constexpr cudaMemcpyKind to_host = cudaMemcpyDeviceToHost;

size_t bytes(int64_t elements, int64_t element_size) {
  size_t product = 0;
  require(!__builtin_mul_overflow(elements, element_size, &product), CUBLAS_STATUS_INVALID_VALUE,
          "the size does not fit in memory");
  return product;
}

cublasStatus_t transfer(cudaMemcpyKind kind, int64_t rows, int64_t columns, int64_t element_size,
                        const void* from, int64_t from_step, void* to, int64_t to_step,
                        const cudaStream_t* stream) {
  if (rows < 0 || columns < 0 || element_size <= 0 || from_step <= 0 || to_step <= 0) {
    reject(CUBLAS_STATUS_INVALID_VALUE,
           "a size is negative, or a step or the element size is not positive",
           concat(rows, " by ", columns, " elements of ", element_size, " bytes, steps ", from_step,
                  " and ", to_step));
  }
  if (rows == 0 || columns == 0) return CUBLAS_STATUS_SUCCESS;
  require(from_step >= rows && to_step >= rows, CUBLAS_STATUS_MAPPING_ERROR,
          "a leading dimension is smaller than the number of rows");
  require(from != nullptr && to != nullptr, CUBLAS_STATUS_MAPPING_ERROR, "a pointer is null");
  backend().copy({to, bytes(to_step, element_size), from, bytes(from_step, element_size),
                  bytes(rows, element_size), static_cast<size_t>(columns), kind},
                 stream != nullptr ? *stream : nullptr, stream == nullptr);
  return CUBLAS_STATUS_SUCCESS;
}

template <cudaMemcpyKind kind, class Int>
cublasStatus_t matrix(Int rows, Int columns, Int element_size, const void* from, Int from_step,
                      void* to, Int to_step) {
  return transfer(kind, rows, columns, element_size, from, from_step, to, to_step, nullptr);
}

template <cudaMemcpyKind kind, class Int>
cublasStatus_t matrix_async(Int rows, Int columns, Int element_size, const void* from,
                            Int from_step, void* to, Int to_step, cudaStream_t stream) {
  return transfer(kind, rows, columns, element_size, from, from_step, to, to_step, &stream);
}

// A vector is a matrix of one row, whose leading dimension is the increment.
template <cudaMemcpyKind kind, class Int>
cublasStatus_t vector(Int count, Int element_size, const void* from, Int from_step, void* to,
                      Int to_step) {
  return transfer(kind, 1, count, element_size, from, from_step, to, to_step, nullptr);
}

template <cudaMemcpyKind kind, class Int>
cublasStatus_t vector_async(Int count, Int element_size, const void* from, Int from_step, void* to,
                            Int to_step, cudaStream_t stream) {
  return transfer(kind, 1, count, element_size, from, from_step, to, to_step, &stream);
}

}  // namespace

void add_transfer_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD_WITH_64(table, cublasSetVector, vector<to_device>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasGetVector, vector<to_host>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasSetMatrix, matrix<to_device>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasGetMatrix, matrix<to_host>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasSetVectorAsync, vector_async<to_device>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasGetVectorAsync, vector_async<to_host>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasSetMatrixAsync, matrix_async<to_device>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasGetMatrixAsync, matrix_async<to_host>);
}

}  // namespace cublas_lazy::blas
