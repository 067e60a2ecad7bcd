// Grouped GEMM as one batched GEMM for each group, in stream order.
#include "loader/os/log.hpp"
#include "src/blas/api/gemm.hpp"
#include "src/bridge/blas/handle_state.hpp"
#include "src/bridge/bridge.hpp"

namespace cublas_lazy::bridge {
namespace {

/// The host arrays that describe the groups.
template <class Size>
struct Groups {
  const cublasOperation_t* transa;
  const cublasOperation_t* transb;
  const Size* m;
  const Size* n;
  const Size* k;
  const Size* lda;
  const Size* ldb;
  const Size* ldc;
  const Size* members;
  Size count;

  /// All are checked before the first is computed, so that a mistake leaves every output alone.
  void validate() const {
    constexpr int invalid = CUBLAS_STATUS_INVALID_VALUE;
    require(transa && transb && m && n && k && lda && ldb && ldc && members, invalid,
            "an array that describes the groups is null");
    for (Size i = 0; i < count; ++i) {
      require(is_operation(transa[i]) && is_operation(transb[i]), invalid,
              "an operation is not valid");
      require(m[i] >= 0 && n[i] >= 0 && k[i] >= 0 && members[i] >= 0, invalid,
              "a size is negative");
      require(lda[i] >= std::max<Size>(transa[i] == CUBLAS_OP_N ? m[i] : k[i], 1) &&
                  ldb[i] >= std::max<Size>(transb[i] == CUBLAS_OP_N ? k[i] : n[i], 1) &&
                  ldc[i] >= std::max<Size>(m[i], 1),
              invalid, "a leading dimension is too small");
    }
  }

  /// Calls `multiply(group, first)`, where `first` is its place in the arrays of matrices.
  template <class Multiply>
  cublasStatus_t run(cublasHandle_t handle, bool has_scalars, bool has_matrices,
                     Multiply multiply) const {
    require(!has_device_scalars(handle), CUBLAS_STATUS_NOT_SUPPORTED,
            "grouped GEMM takes alpha and beta only from the host");
    require(count >= 0, CUBLAS_STATUS_INVALID_VALUE, "the number of groups is negative");
    if (count == 0) return CUBLAS_STATUS_SUCCESS;
    validate();
    require(has_scalars, CUBLAS_STATUS_INVALID_VALUE, "an array of scalars is null");
    int64_t first = 0;
    for (Size i = 0; i < count; first += members[i++]) {
      if (members[i] == 0 || m[i] == 0 || n[i] == 0) continue;
      require(has_matrices, CUBLAS_STATUS_INVALID_VALUE, "an array of matrices is null");
      check(multiply(i, first));
    }
    return CUBLAS_STATUS_SUCCESS;
  }
};

template <auto& batched, class Size, class Real>
cublasStatus_t grouped(cublasHandle_t handle, const cublasOperation_t* transa,
                       const cublasOperation_t* transb, const Size* m, const Size* n, const Size* k,
                       const Real* alpha, const Real* const* a, const Size* lda,
                       const Real* const* b, const Size* ldb, const Real* beta, Real* const* c,
                       const Size* ldc, Size count, const Size* members) {
  const Groups<Size> groups{transa, transb, m, n, k, lda, ldb, ldc, members, count};
  return groups.run(handle, alpha && beta, a && b && c, [&](Size i, int64_t first) {
    return through(batched, handle, transa[i], transb[i], m[i], n[i], k[i], alpha + i, a + first,
                   lda[i], b + first, ldb[i], beta + i, c + first, ldc[i], members[i]);
  });
}

bool cublas_takes(cudaDataType type, cublasComputeType_t compute) {
  switch (static_cast<int>(blas::as_compute_type(compute))) {
    case CUBLAS_COMPUTE_32F: return type == CUDA_R_32F || type == CUDA_R_16F || type == CUDA_R_16BF;
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_TF32: return type == CUDA_R_32F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC: return type == CUDA_R_64F;
    default: return false;
  }
}

/// Such a call would fail on a node where NVIDIA's library has the function.
void warn_of_types(cudaDataType a, cudaDataType b, cudaDataType c, cublasComputeType_t compute) {
  if (a != c || b != c || !cublas_takes(c, compute)) {
    log_once(LogLevel::warn,
             "grouped GEMM: NVIDIA's cuBLAS refuses these types; it takes one real floating-point "
             "type for all three matrices");
  }
}

template <class Size>
cublasStatus_t grouped_ex(cublasHandle_t handle, const cublasOperation_t* transa,
                          const cublasOperation_t* transb, const Size* m, const Size* n,
                          const Size* k, const void* alpha, const void* const* a,
                          cudaDataType a_type, const Size* lda, const void* const* b,
                          cudaDataType b_type, const Size* ldb, const void* beta, void* const* c,
                          cudaDataType c_type, const Size* ldc, Size count, const Size* members,
                          cublasComputeType_t compute) {
  warn_of_types(a_type, b_type, c_type, compute);
  const Groups<Size> groups{transa, transb, m, n, k, lda, ldb, ldc, members, count};
  return groups.run(handle, alpha && beta, a && b && c, [&](Size i, int64_t first) {
    const size_t offset = static_cast<size_t>(i) * element_size(scalar_type(compute, c_type));
    return through(slot_cublasGemmBatchedEx_64, handle, transa[i], transb[i], m[i], n[i], k[i],
                   static_cast<const char*>(alpha) + offset, a + first, a_type, lda[i], b + first,
                   b_type, ldb[i], static_cast<const char*>(beta) + offset, c + first, c_type,
                   ldc[i], members[i], compute, CUBLAS_GEMM_DEFAULT);
  });
}

}  // namespace

void add_grouped_gemm(FunctionTable& table) {
  CUBLAS_LAZY_ADD_WITH_64(table, cublasSgemmGroupedBatched, grouped<slot_cublasSgemmBatched_64>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasDgemmGroupedBatched, grouped<slot_cublasDgemmBatched_64>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasGemmGroupedBatchedEx, grouped_ex);
}

}  // namespace cublas_lazy::bridge
