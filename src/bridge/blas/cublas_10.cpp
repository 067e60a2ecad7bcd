#include "src/bridge/blas/cublas_10.hpp"

#include "loader/base/text.hpp"
#include "src/bridge/bridge.hpp"

namespace cublas_lazy::bridge {
namespace {

bool is_pedantic(cublasComputeType_t compute) {
  return compute == CUBLAS_COMPUTE_16F_PEDANTIC || compute == CUBLAS_COMPUTE_32F_PEDANTIC ||
         compute == CUBLAS_COMPUTE_64F_PEDANTIC || compute == CUBLAS_COMPUTE_32I_PEDANTIC;
}

/// In 10 the algorithm and the handle's mode say what the compute type says now: whether tensor
/// cores may be used. Gives the two arguments for 10, and holds the mode for the call.
class ComputeOn10 {
 public:
  ComputeOn10(cublasHandle_t handle, cudaDataType a, cudaDataType b, cudaDataType c,
              cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
      : handle_(handle), type_(scalar_type(compute, c)), algorithm_(algorithm) {
    require_types_of_10({a, b, c, type_});
    cublasMath_t mode = CUBLAS_DEFAULT_MATH;
    if (handle != nullptr) check(through(slot_cublasGetMathMode, handle, &mode));

    const bool is_strict = is_pedantic(compute) || mode == CUBLAS_PEDANTIC_MATH;
    const bool allows_f16 = compute == CUBLAS_COMPUTE_32F_FAST_16F;
    const bool allows_tensor_cores = !is_strict && (!is_single_precision(a) || allows_f16);
    const bool is_plain_choice = algorithm >= CUBLAS_GEMM_ALGO0 && algorithm <= CUBLAS_GEMM_ALGO23;
    const bool is_tensor_choice =
        algorithm >= CUBLAS_GEMM_ALGO0_TENSOR_OP && algorithm <= CUBLAS_GEMM_ALGO15_TENSOR_OP;
    if (!is_plain_choice && !(is_tensor_choice && allows_tensor_cores)) {
      const bool gains = allows_tensor_cores && (a == CUDA_R_16F || allows_f16);
      algorithm_ = gains ? CUBLAS_GEMM_DEFAULT_TENSOR_OP : CUBLAS_GEMM_DEFAULT;
    }
    suspends_mode_ = is_strict && mode == CUBLAS_TENSOR_OP_MATH;
    if (suspends_mode_) check(through(slot_cublasSetMathMode, handle, CUBLAS_DEFAULT_MATH));
  }

  ~ComputeOn10() {
    if (suspends_mode_) through(slot_cublasSetMathMode, handle_, CUBLAS_TENSOR_OP_MATH);
  }
  ComputeOn10(const ComputeOn10&) = delete;
  ComputeOn10& operator=(const ComputeOn10&) = delete;

  cudaDataType type() const { return type_; }
  cublasGemmAlgo_t algorithm() const { return algorithm_; }

 private:
  cublasHandle_t handle_;
  cudaDataType type_;
  cublasGemmAlgo_t algorithm_;
  bool suspends_mode_ = false;
};

/// Calls `multiply(first, count)` for each part. A count that cuBLAS refuses reaches it unchanged.
template <class Multiply>
cublasStatus_t in_parts(int count, Multiply multiply) {
  for (int first = 0;; first += most_members_on_10) {
    const int left = count - first;
    const cublasStatus_t status = multiply(first, std::min(left, most_members_on_10));
    if (status != CUBLAS_STATUS_SUCCESS || left <= most_members_on_10) return status;
  }
}

template <class Data>
Data* member_at(Data* data, cudaDataType type, long long stride, int index) {
  using Byte = std::conditional_t<std::is_const_v<Data>, const char, char>;
  const long long bytes = index * stride * static_cast<long long>(element_size(type));
  return data == nullptr ? nullptr : static_cast<Byte*>(data) + bytes;
}

template <class Pointer>
Pointer* member_at(Pointer* array, long long index) {
  return array == nullptr ? nullptr : array + index;
}

cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                    int m, int n, int k, const void* alpha, const void* a, cudaDataType a_type,
                    int lda, const void* b, cudaDataType b_type, int ldb, const void* beta, void* c,
                    cudaDataType c_type, int ldc, cublasComputeType_t compute,
                    cublasGemmAlgo_t algorithm) {
  const ComputeOn10 old(handle, a_type, b_type, c_type, compute, algorithm);
  return call_cublas("cublasGemmEx", handle, transa, transb, m, n, k, alpha, a, a_type, lda, b,
                     b_type, ldb, beta, c, c_type, ldc, old.type(), old.algorithm());
}

cublasStatus_t batched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                       int m, int n, int k, const void* alpha, const void* const* a,
                       cudaDataType a_type, int lda, const void* const* b, cudaDataType b_type,
                       int ldb, const void* beta, void* const* c, cudaDataType c_type, int ldc,
                       int count, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  const ComputeOn10 old(handle, a_type, b_type, c_type, compute, algorithm);
  return in_parts(count, [&](int first, int part) {
    return call_cublas("cublasGemmBatchedEx", handle, transa, transb, m, n, k, alpha,
                       member_at(a, first), a_type, lda, member_at(b, first), b_type, ldb, beta,
                       member_at(c, first), c_type, ldc, part, old.type(), old.algorithm());
  });
}

cublasStatus_t strided(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                       int m, int n, int k, const void* alpha, const void* a, cudaDataType a_type,
                       int lda, long long stride_a, const void* b, cudaDataType b_type, int ldb,
                       long long stride_b, const void* beta, void* c, cudaDataType c_type, int ldc,
                       long long stride_c, int count, cublasComputeType_t compute,
                       cublasGemmAlgo_t algorithm) {
  const ComputeOn10 old(handle, a_type, b_type, c_type, compute, algorithm);
  return in_parts(count, [&](int first, int part) {
    return call_cublas("cublasGemmStridedBatchedEx", handle, transa, transb, m, n, k, alpha,
                       member_at(a, a_type, stride_a, first), a_type, lda, stride_a,
                       member_at(b, b_type, stride_b, first), b_type, ldb, stride_b, beta,
                       member_at(c, c_type, stride_c, first), c_type, ldc, stride_c, part,
                       old.type(), old.algorithm());
  });
}

// These reach the tensor cores through the handle's math mode.

template <const char* name, class T>
cublasStatus_t typed_batched(cublasHandle_t handle, cublasOperation_t transa,
                             cublasOperation_t transb, int m, int n, int k, const T* alpha,
                             const T* const* a, int lda, const T* const* b, int ldb, const T* beta,
                             T* const* c, int ldc, int count) {
  return in_parts(count, [&](int first, int part) {
    return call_cublas(name, handle, transa, transb, m, n, k, alpha, member_at(a, first), lda,
                       member_at(b, first), ldb, beta, member_at(c, first), ldc, part);
  });
}

template <const char* name, class T>
cublasStatus_t typed_strided(cublasHandle_t handle, cublasOperation_t transa,
                             cublasOperation_t transb, int m, int n, int k, const T* alpha,
                             const T* a, int lda, long long stride_a, const T* b, int ldb,
                             long long stride_b, const T* beta, T* c, int ldc, long long stride_c,
                             int count) {
  return in_parts(count, [&](int first, int part) {
    return call_cublas(name, handle, transa, transb, m, n, k, alpha, member_at(a, first * stride_a),
                       lda, stride_a, member_at(b, first * stride_b), ldb, stride_b, beta,
                       member_at(c, first * stride_c), ldc, stride_c, part);
  });
}

}  // namespace

void require_types_of_10(std::initializer_list<cudaDataType> types) {
  for (const cudaDataType type : types) {
    if (type == CUDA_R_16BF || type == CUDA_C_16BF) {
      unsupported(Component::cublas, "bf16 needs cuBLAS 11 or newer");
    }
    if (type > CUDA_C_32U) {
      unsupported(Component::cublas, "a data type needs a newer cuBLAS",
                  concat("type ", static_cast<int>(type)));
    }
  }
}

void add_gemm_ex_for_10(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasGemmEx, gemm);
  CUBLAS_LAZY_ADD(table, cublasGemmBatchedEx, batched);
  CUBLAS_LAZY_ADD(table, cublasGemmStridedBatchedEx, strided);
}

void add_batch_limits_for_10(FunctionTable& table) {
// NOLINTBEGIN(bugprone-macro-parentheses): it is the name of a template.
#define CUBLAS_LAZY_LIMIT(function, implementation)       \
  static constexpr char name_of_##function[] = #function; \
  CUBLAS_LAZY_ADD(table, function, implementation<name_of_##function>)
  // NOLINTEND(bugprone-macro-parentheses)
  CUBLAS_LAZY_LIMIT(cublasHgemmBatched, typed_batched);
  CUBLAS_LAZY_LIMIT(cublasSgemmBatched, typed_batched);
  CUBLAS_LAZY_LIMIT(cublasCgemmBatched, typed_batched);
  CUBLAS_LAZY_LIMIT(cublasCgemm3mBatched, typed_batched);
  CUBLAS_LAZY_LIMIT(cublasHgemmStridedBatched, typed_strided);
  CUBLAS_LAZY_LIMIT(cublasSgemmStridedBatched, typed_strided);
  CUBLAS_LAZY_LIMIT(cublasCgemmStridedBatched, typed_strided);
  CUBLAS_LAZY_LIMIT(cublasCgemm3mStridedBatched, typed_strided);
}

}  // namespace cublas_lazy::bridge
