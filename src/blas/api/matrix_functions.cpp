// The signatures of gemv and geam. `Int` is int, or int64_t for the _64 forms.
#include "src/blas/api/api.hpp"
#include "src/blas/api/arguments.hpp"
#include "src/blas/ops/engine.hpp"

namespace cublas_lazy::blas {
namespace {

constexpr int invalid = CUBLAS_STATUS_INVALID_VALUE;

template <class T, class Int>
cublasStatus_t gemv(cublasHandle_t handle, cublasOperation_t operation, Int m, Int n,
                    const T* alpha, const T* a, Int lda, const T* x, Int incx, const T* beta, T* y,
                    Int incy) {
  const HandleState state = state_of(handle);
  if (is_empty_gemv(m, n)) return CUBLAS_STATUS_SUCCESS;
  Gemv problem{};
  problem.rows = operation == CUBLAS_OP_N ? m : n;
  problem.columns = operation == CUBLAS_OP_N ? n : m;
  problem.alpha = scalar_of(state, alpha);
  problem.beta = scalar_of(state, beta);
  const bool reads_a = !is_known_zero(problem.alpha, type_of<T>);
  // A single result is a dot product, whose one line of A needs no room for others.
  const bool is_dot = problem.rows == 1 && (operation != CUBLAS_OP_N || lda == 0);
  problem.a = matrix_of(a, operation, problem.rows, problem.columns, is_dot || !reads_a ? m : lda);
  if (is_dot && operation == CUBLAS_OP_N) problem.a.column_step = 0;
  check_output_stride(incy, problem.rows);
  if (reads_a) {
    require(a != nullptr, invalid, "A is null");
    problem.x = vector_of(x, problem.columns, incx);
  }
  problem.y = vector_of(y, problem.rows, incy);
  engine().gemv(problem, type_of<T>, state.stream);
  return CUBLAS_STATUS_SUCCESS;
}

template <class T, class Int>
cublasStatus_t geam(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, Int m,
                    Int n, const T* alpha, const T* a, Int lda, const T* beta, const T* b, Int ldb,
                    T* c, Int ldc) {
  const HandleState state = state_of(handle);
  Combination problem{Combination::sum,
                      m,
                      n,
                      {},
                      matrix_of(a, op_a, m, n, lda),
                      {},
                      matrix_of(b, op_b, m, n, ldb),
                      matrix_of(c, CUBLAS_OP_N, m, n, ldc)};
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  require((a != c || (op_a == CUBLAS_OP_N && lda == ldc)) &&
              (b != c || (op_b == CUBLAS_OP_N && ldb == ldc)),
          invalid, "C can share its memory only with an operand of the same layout");
  // Here cuBLAS takes a null scalar for 0.
  if (alpha != nullptr) problem.alpha = scalar_of(state, alpha);
  if (beta != nullptr) problem.beta = scalar_of(state, beta);
  const auto may_be_unread = [](const Scalar& scalar) {
    return scalar.on_device != nullptr || is_known_zero(scalar, type_of<T>);
  };
  require(c != nullptr && (a != nullptr || may_be_unread(problem.alpha)) &&
              (b != nullptr || may_be_unread(problem.beta)),
          invalid, "a matrix is null");
  engine().combine(problem, type_of<T>, state.stream);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

void add_matrix_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD_WITH_64(table, cublasSgemv_v2, gemv);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasDgemv_v2, gemv);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCgemv_v2, gemv);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasZgemv_v2, gemv);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasSgeam, geam);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasDgeam, geam);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCgeam, geam);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasZgeam, geam);
}

}  // namespace cublas_lazy::blas
