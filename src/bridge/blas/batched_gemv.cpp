// Batched GEMV as a batched GEMM in which a vector is a matrix of one row, with its stride for a
// leading dimension. What that cannot express becomes one GEMV for each member.
#include <vector>

#include "loader/os/log.hpp"
#include "src/blas/api/arguments.hpp"
#include "src/bridge/blas/handle_state.hpp"
#include "src/bridge/bridge.hpp"

namespace cublas_lazy::bridge {
namespace {

using blas::type_of;

struct Operand {
  const void* data;  ///< The first member, or an array of pointers on the device.
  cudaDataType type;
  int step;  ///< The leading dimension, or a vector's stride.
  long long batch_stride;
};

struct BatchedGemv {
  cublasHandle_t handle;
  cublasOperation_t operation;
  int rows;
  int columns;
  const void* alpha;
  Operand a;
  Operand x;
  const void* beta;
  Operand y;
  int batch_count;
  bool uses_pointer_arrays;
};

/// y, as a matrix of m by n, is op(left) times op(right).
struct Product {
  const Operand& left;
  cublasOperation_t left_operation;
  const Operand& right;
  cublasOperation_t right_operation;
  int m;
  int n;
  int ldy;
};

cublasStatus_t multiply(const BatchedGemv& gemv, const Product& product) {
  const auto& [left, left_operation, right, right_operation, m, n, ldy] = product;
  const Operand& y = gemv.y;
  const int k = gemv.operation == CUBLAS_OP_N ? gemv.columns : gemv.rows;
  // Pedantic, since a GEMM would otherwise take liberties with precision that a GEMV does not.
  const bool is_double = y.type == CUDA_R_64F || y.type == CUDA_C_64F;
  const auto compute = is_double ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_32F_PEDANTIC;
  if (gemv.uses_pointer_arrays) {
    return through(slot_cublasGemmBatchedEx, gemv.handle, left_operation, right_operation, m, n, k,
                   gemv.alpha, static_cast<const void* const*>(left.data), left.type, left.step,
                   static_cast<const void* const*>(right.data), right.type, right.step, gemv.beta,
                   static_cast<void* const*>(y.data), y.type, ldy, gemv.batch_count, compute,
                   CUBLAS_GEMM_DEFAULT);
  }
  return through(slot_cublasGemmStridedBatchedEx, gemv.handle, left_operation, right_operation, m,
                 n, k, gemv.alpha, left.data, left.type, left.step, left.batch_stride, right.data,
                 right.type, right.step, right.batch_stride, gemv.beta, const_cast<void*>(y.data),
                 y.type, ldy, y.batch_stride, gemv.batch_count, compute, CUBLAS_GEMM_DEFAULT);
}

template <class Element>
class Members {
 public:
  Members(const BatchedGemv& gemv, const Operand& operand) : operand_(operand) {
    if (!gemv.uses_pointer_arrays) return;
    pointers_.resize(static_cast<size_t>(gemv.batch_count));
    require(operand.data != nullptr, CUBLAS_STATUS_INVALID_VALUE, "an array of pointers is null");
    log_once(LogLevel::warn, "gemvBatched: with these strides its fallback waits for the stream");
    read_from_device(gemv.handle, pointers_.data(), operand.data, pointers_.size() * sizeof(void*));
  }

  Element* operator[](int index) const {
    if (!pointers_.empty()) return pointers_[static_cast<size_t>(index)];
    return static_cast<Element*>(const_cast<void*>(operand_.data)) + index * operand_.batch_stride;
  }

 private:
  const Operand& operand_;
  std::vector<Element*> pointers_;
};

template <class Element, class Slot>
cublasStatus_t one_by_one(const BatchedGemv& gemv, const Slot& single) {
  const Members<Element> a(gemv, gemv.a);
  const Members<Element> x(gemv, gemv.x);
  const Members<Element> y(gemv, gemv.y);
  for (int i = 0; i < gemv.batch_count; ++i) {
    check(through(single, gemv.handle, gemv.operation, gemv.rows, gemv.columns,
                  static_cast<const Element*>(gemv.alpha), a[i], gemv.a.step, x[i], gemv.x.step,
                  static_cast<const Element*>(gemv.beta), y[i], gemv.y.step));
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t run(BatchedGemv gemv) {
  constexpr int invalid = CUBLAS_STATUS_INVALID_VALUE;
  auto& [handle, operation, rows, columns, alpha, a, x, beta, y, count, uses_arrays] = gemv;
  require_handle(handle);
  // Unlike a GEMM with k = 0, an empty GEMV does not scale y.
  if (blas::is_empty_gemv(rows, columns) || count == 0) return CUBLAS_STATUS_SUCCESS;
  require(is_operation(operation), invalid, "the operation is not valid");
  require(count > 0, invalid, "the batch count is negative");
  if (columns == 1 && operation != CUBLAS_OP_N) a.step = rows;
  require(a.step >= rows, invalid, "the leading dimension is too small");
  require(alpha != nullptr && beta != nullptr, invalid, "alpha or beta is null");

  const int length = operation == CUBLAS_OP_N ? rows : columns;
  blas::check_output_stride(y.step, length);
  // A vector of one element has no use for its stride.
  if (length == 1) y.step = 1;
  if ((operation == CUBLAS_OP_N ? columns : rows) == 1) x.step = 1;
  if (x.step > 0 && y.step == 1) {
    return multiply(gemv, {a, operation, x, CUBLAS_OP_T, length, 1, length});
  }
  // Transposing the whole equation would need A conjugated but not transposed.
  if (x.step > 0 && y.step > 0 && !(operation == CUBLAS_OP_C && is_complex(a.type))) {
    const auto opposite = operation == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N;
    return multiply(gemv, {x, CUBLAS_OP_N, a, opposite, 1, length, y.step});
  }
  switch (a.type) {
    case CUDA_R_32F: return one_by_one<float>(gemv, slot_cublasSgemv_v2);
    case CUDA_R_64F: return one_by_one<double>(gemv, slot_cublasDgemv_v2);
    case CUDA_C_32F: return one_by_one<cuComplex>(gemv, slot_cublasCgemv_v2);
    case CUDA_C_64F: return one_by_one<cuDoubleComplex>(gemv, slot_cublasZgemv_v2);
    default:
      unsupported(Component::cublas, "no older call takes 16-bit vectors with a stride below 1");
  }
}

template <class Scalar, class In, class Out>
cublasStatus_t with_arrays(cublasHandle_t handle, cublasOperation_t operation, int m, int n,
                           const Scalar* alpha, const In* const* a, int lda, const In* const* x,
                           int incx, const Scalar* beta, Out* const* y, int incy, int count) {
  return run({handle, operation, m, n, alpha, Operand{a, type_of<In>, lda, 0},
              Operand{x, type_of<In>, incx, 0}, beta, Operand{y, type_of<Out>, incy, 0}, count,
              true});
}

template <class Scalar, class In, class Out>
cublasStatus_t strided(cublasHandle_t handle, cublasOperation_t operation, int m, int n,
                       const Scalar* alpha, const In* a, int lda, long long stride_a, const In* x,
                       int incx, long long stride_x, const Scalar* beta, Out* y, int incy,
                       long long stride_y, int count) {
  return run({handle, operation, m, n, alpha, Operand{a, type_of<In>, lda, stride_a},
              Operand{x, type_of<In>, incx, stride_x}, beta,
              Operand{y, type_of<Out>, incy, stride_y}, count, false});
}

}  // namespace

void add_batched_gemv(FunctionTable& table) {
#define CUBLAS_LAZY_ADD_BOTH(types)                                \
  CUBLAS_LAZY_ADD(table, cublas##types##gemvBatched, with_arrays); \
  CUBLAS_LAZY_ADD(table, cublas##types##gemvStridedBatched, strided)
  CUBLAS_LAZY_ADD_BOTH(S);
  CUBLAS_LAZY_ADD_BOTH(D);
  CUBLAS_LAZY_ADD_BOTH(C);
  CUBLAS_LAZY_ADD_BOTH(Z);
  CUBLAS_LAZY_ADD_BOTH(HSH);
  CUBLAS_LAZY_ADD_BOTH(HSS);
  CUBLAS_LAZY_ADD_BOTH(TST);
  CUBLAS_LAZY_ADD_BOTH(TSS);
}

}  // namespace cublas_lazy::bridge
