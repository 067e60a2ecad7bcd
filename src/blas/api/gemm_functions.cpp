// The GEMM family's signatures. `Int` is int, or int64_t for the _64 forms.
#include "src/blas/api/api.hpp"
#include "src/blas/api/gemm.hpp"

namespace cublas_lazy::blas {
namespace {

using Op = cublasOperation_t;

void check_algorithm(cublasGemmAlgo_t algorithm) {
  constexpr int autotune = 999;
  const int number = algorithm;
  require((number >= CUBLAS_GEMM_DEFAULT && number <= CUBLAS_GEMM_ALGO23) ||
              (number >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && number <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
              number == autotune,
          CUBLAS_STATUS_INVALID_VALUE, "the algorithm is not known");
}

cublasStatus_t submit(cublasHandle_t handle, const Gemm& problem) {
  run(state_of(handle), problem);
  return CUBLAS_STATUS_SUCCESS;
}

enum class Form { single, batched };

cublasStatus_t submit_ex(Form form, cublasHandle_t handle, Gemm problem,
                         cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  const HandleState state = state_of(handle);
  require(problem.a.type == problem.b.type, CUBLAS_STATUS_NOT_SUPPORTED, "A and B differ in type");
  check_shape(problem);
  check_algorithm(algorithm);
  compute = as_compute_type(compute);
  const std::optional<cudaDataType> scalar_type = scalar_type_for(compute, problem.c.type);
  if (!scalar_type) {
    const bool is_invalid = form == Form::batched && compute > CUBLAS_COMPUTE_16F;
    reject(is_invalid ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_NOT_SUPPORTED,
           "the compute type is not known", std::to_string(static_cast<int>(compute)));
  }
  problem.scalar_type = *scalar_type;
  if (compute != CUBLAS_COMPUTE_32F) problem.allows_tf32 = permits_tf32(compute);
  problem.allows_emulation = permits_emulation(compute);
  // An empty batch may have any types.
  if (form == Form::single || !is_empty(problem)) check_types(problem);
  run_checked(state, problem);
  return CUBLAS_STATUS_SUCCESS;
}

template <class T, class Int>
cublasStatus_t gemm_strided(cublasHandle_t handle, Op op_a, Op op_b, Int m, Int n, Int k,
                            const T* alpha, const T* a, Int lda, long long stride_a, const T* b,
                            Int ldb, long long stride_b, const T* beta, T* c, Int ldc,
                            long long stride_c, Int batch_count) {
  constexpr cudaDataType type = type_of<T>;
  return submit(handle, {m,
                         n,
                         k,
                         {a, type, lda, stride_a, op_a},
                         {b, type, ldb, stride_b, op_b},
                         {c, type, ldc, stride_c},
                         type,
                         alpha,
                         beta,
                         false,
                         batch_count});
}

template <class T, class Int>
cublasStatus_t gemm(cublasHandle_t handle, Op op_a, Op op_b, Int m, Int n, Int k, const T* alpha,
                    const T* a, Int lda, const T* b, Int ldb, const T* beta, T* c, Int ldc) {
  return gemm_strided<T, Int>(handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c,
                              ldc, 0, 1);
}

template <class T, class Int>
cublasStatus_t gemm_batched(cublasHandle_t handle, Op op_a, Op op_b, Int m, Int n, Int k,
                            const T* alpha, const T* const* a, Int lda, const T* const* b, Int ldb,
                            const T* beta, T* const* c, Int ldc, Int batch_count) {
  constexpr cudaDataType type = type_of<T>;
  return submit(handle, {m,
                         n,
                         k,
                         {a, type, lda, 0, op_a},
                         {b, type, ldb, 0, op_b},
                         {c, type, ldc},
                         type,
                         alpha,
                         beta,
                         false,
                         batch_count,
                         true});
}

/// SgemmEx and CgemmEx: the scalars' type is in the name, the matrices' types are arguments.
template <class T, class Int>
cublasStatus_t gemm_mixed(cublasHandle_t handle, Op op_a, Op op_b, Int m, Int n, Int k,
                          const T* alpha, const void* a, cudaDataType a_type, Int lda,
                          const void* b, cudaDataType b_type, Int ldb, const T* beta, void* c,
                          cudaDataType c_type, Int ldc) {
  return submit(handle, {m,
                         n,
                         k,
                         {a, a_type, lda, 0, op_a},
                         {b, b_type, ldb, 0, op_b},
                         {c, c_type, ldc},
                         type_of<T>,
                         alpha,
                         beta});
}

template <Form form, class Int>
cublasStatus_t gemm_strided_ex(cublasHandle_t handle, Op op_a, Op op_b, Int m, Int n, Int k,
                               const void* alpha, const void* a, cudaDataType a_type, Int lda,
                               long long stride_a, const void* b, cudaDataType b_type, Int ldb,
                               long long stride_b, const void* beta, void* c, cudaDataType c_type,
                               Int ldc, long long stride_c, Int batch_count,
                               cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  return submit_ex(form, handle,
                   {m,
                    n,
                    k,
                    {a, a_type, lda, stride_a, op_a},
                    {b, b_type, ldb, stride_b, op_b},
                    {c, c_type, ldc, stride_c},
                    c_type,
                    alpha,
                    beta,
                    false,
                    batch_count},
                   compute, algorithm);
}

template <class Int>
cublasStatus_t gemm_ex(cublasHandle_t handle, Op op_a, Op op_b, Int m, Int n, Int k,
                       const void* alpha, const void* a, cudaDataType a_type, Int lda,
                       const void* b, cudaDataType b_type, Int ldb, const void* beta, void* c,
                       cudaDataType c_type, Int ldc, cublasComputeType_t compute,
                       cublasGemmAlgo_t algorithm) {
  return gemm_strided_ex<Form::single, Int>(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, 0,
                                            b, b_type, ldb, 0, beta, c, c_type, ldc, 0, 1, compute,
                                            algorithm);
}

template <class Int>
cublasStatus_t gemm_batched_ex(cublasHandle_t handle, Op op_a, Op op_b, Int m, Int n, Int k,
                               const void* alpha, const void* const* a, cudaDataType a_type,
                               Int lda, const void* const* b, cudaDataType b_type, Int ldb,
                               const void* beta, void* const* c, cudaDataType c_type, Int ldc,
                               Int batch_count, cublasComputeType_t compute,
                               cublasGemmAlgo_t algorithm) {
  return submit_ex(Form::batched, handle,
                   {m,
                    n,
                    k,
                    {a, a_type, lda, 0, op_a},
                    {b, b_type, ldb, 0, op_b},
                    {c, c_type, ldc},
                    c_type,
                    alpha,
                    beta,
                    false,
                    batch_count,
                    true},
                   compute, algorithm);
}

}  // namespace

void add_gemm_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD_WITH_64(table, cublasSgemm_v2, gemm);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasDgemm_v2, gemm);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCgemm_v2, gemm);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasZgemm_v2, gemm);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasHgemm, gemm);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCgemm3m, gemm);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasZgemm3m, gemm);

  CUBLAS_LAZY_ADD_WITH_64(table, cublasSgemmBatched, gemm_batched);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasDgemmBatched, gemm_batched);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCgemmBatched, gemm_batched);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasZgemmBatched, gemm_batched);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasHgemmBatched, gemm_batched);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCgemm3mBatched, gemm_batched);

  CUBLAS_LAZY_ADD_WITH_64(table, cublasSgemmStridedBatched, gemm_strided);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasDgemmStridedBatched, gemm_strided);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCgemmStridedBatched, gemm_strided);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasZgemmStridedBatched, gemm_strided);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasHgemmStridedBatched, gemm_strided);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCgemm3mStridedBatched, gemm_strided);

  CUBLAS_LAZY_ADD_WITH_64(table, cublasSgemmEx, gemm_mixed);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCgemmEx, gemm_mixed);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCgemm3mEx, gemm_mixed);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasGemmEx, gemm_ex);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasGemmBatchedEx, gemm_batched_ex);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasGemmStridedBatchedEx, gemm_strided_ex<Form::batched>);
}

}  // namespace cublas_lazy::blas
