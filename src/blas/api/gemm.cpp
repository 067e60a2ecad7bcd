#include "src/blas/api/gemm.hpp"

#include <algorithm>

#include "loader/base/text.hpp"
#include "loader/os/log.hpp"
#include "src/blas/api/arguments.hpp"
#include "src/blas/ops/backend.hpp"

namespace cublas_lazy::blas {
namespace {

struct TypeCombination {
  cudaDataType scalar;
  cudaDataType inputs;
  cudaDataType output;
};

constexpr TypeCombination supported_types[] = {
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},   {CUDA_R_32I, CUDA_R_8I, CUDA_R_32I},
    {CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF}, {CUDA_R_32F, CUDA_R_16F, CUDA_R_16F},
    {CUDA_R_32F, CUDA_R_8I, CUDA_R_32F},    {CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F},
    {CUDA_R_32F, CUDA_R_16F, CUDA_R_32F},   {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUDA_C_32F, CUDA_C_8I, CUDA_C_32F},    {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},   {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
};

// Old headers have no names for these.
constexpr int compute_32f_emulated = 78;
constexpr int compute_64f_emulated = 79;
constexpr int emulating_math = 4;

void check_layout(const Operand& operand, Extent extent, const char* complaint) {
  const cublasOperation_t operation = operand.operation;
  require(operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C,
          CUBLAS_STATUS_INVALID_VALUE, "transa or transb is not N, T or C");
  const int64_t least = std::max<int64_t>(1, extent.rows);
  if (operand.leading_dimension < least) {
    reject(CUBLAS_STATUS_INVALID_VALUE, complaint,
           concat("it is ", operand.leading_dimension, " and must be at least ", least));
  }
}

/// Such products would fail on a node where NVIDIA's library is in use.
void warn_where_cublas_fails(const Gemm& problem) {
  const auto is_ragged = [](const Operand& operand) {
    return (operand.leading_dimension | operand.batch_stride) % 4 != 0;
  };
  if (problem.scalar_type == CUDA_R_32I &&
      (problem.b.operation != CUBLAS_OP_N || is_ragged(problem.a) || is_ragged(problem.b) ||
       is_ragged(problem.c))) {
    log_once(LogLevel::warn,
             "int8 GEMM: this layout is computed, but NVIDIA's cuBLAS may refuse it; that takes B "
             "untransposed, and strides that are multiples of 4");
  }
  if (problem.k == 0 && problem.a.type == CUDA_C_8I) {
    log_once(LogLevel::warn,
             "complex int8 GEMM: C is scaled, but NVIDIA's cuBLAS may refuse a k of 0");
  }
  if (problem.scalars_on_device &&
      std::min({problem.a.batch_stride, problem.b.batch_stride, problem.c.batch_stride}) < 0) {
    log_once(LogLevel::warn,
             "strided GEMM: this is computed, but NVIDIA's cuBLAS may refuse a negative stride "
             "with scalars on the device");
  }
  if (problem.uses_pointer_arrays && (problem.a.data == nullptr || problem.b.data == nullptr)) {
    log_once(LogLevel::warn,
             "batched GEMM: C is scaled, but NVIDIA's cuBLAS may fail on a null array for A or B");
  }
}

}  // namespace

bool is_gemm_of(cudaDataType scalar, cudaDataType inputs, cudaDataType output) {
  return std::any_of(std::begin(supported_types), std::end(supported_types),
                     [&](const TypeCombination& one) {
                       return one.scalar == scalar && one.inputs == inputs && one.output == output;
                     });
}

bool permits_tf32(cublasComputeType_t compute) {
  return compute == CUBLAS_COMPUTE_32F_FAST_TF32 || compute == CUBLAS_COMPUTE_32F_FAST_16F ||
         compute == CUBLAS_COMPUTE_32F_FAST_16BF;
}

bool permits_emulation(cublasComputeType_t compute) { return compute == compute_32f_emulated; }

void check_types(const Gemm& problem) {
  if (problem.a.type == problem.b.type &&
      is_gemm_of(problem.scalar_type, problem.a.type, problem.c.type))
    return;
  reject(CUBLAS_STATUS_NOT_SUPPORTED, "this combination of types is not supported",
         concat("cudaDataType of A ", static_cast<int>(problem.a.type), ", B ",
                static_cast<int>(problem.b.type), ", C ", static_cast<int>(problem.c.type),
                ", scalars ", static_cast<int>(problem.scalar_type)));
}

void check_shape(const Gemm& problem) {
  const int64_t m = problem.m;
  const int64_t n = problem.n;
  const int64_t k = problem.k;
  if (m < 0 || n < 0 || k < 0 || problem.batch_count < 0) {
    reject(CUBLAS_STATUS_INVALID_VALUE, "a size is negative",
           concat("m ", m, ", n ", n, ", k ", k, ", batch count ", problem.batch_count));
  }
  check_layout(problem.a, stored_extent(problem.a, m, k), "lda is too small");
  check_layout(problem.b, stored_extent(problem.b, k, n), "ldb is too small");
  check_layout(problem.c, {m, n}, "ldc is too small");
}

cublasComputeType_t as_compute_type(cublasComputeType_t given) {
  switch (static_cast<int>(given)) {
    case CUDA_R_16F: return CUBLAS_COMPUTE_16F;
    case CUDA_R_32F:
    case CUDA_C_32F: return CUBLAS_COMPUTE_32F;
    case CUDA_R_64F:
    case CUDA_C_64F: return CUBLAS_COMPUTE_64F;
    case CUDA_R_32I: return CUBLAS_COMPUTE_32I;
    default: return given;
  }
}

std::optional<cudaDataType> scalar_type_for(cublasComputeType_t compute, cudaDataType c_type) {
  switch (static_cast<int>(compute)) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
    // The fast modes allow lower precision; they do not ask for it.
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case compute_32f_emulated: return c_type == CUDA_C_32F ? CUDA_C_32F : CUDA_R_32F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case compute_64f_emulated: return c_type == CUDA_C_64F ? CUDA_C_64F : CUDA_R_64F;
    default: return std::nullopt;
  }
}

void run(const HandleState& handle, const Gemm& problem) {
  check_types(problem);
  check_shape(problem);
  run_checked(handle, problem);
}

void run_checked(const HandleState& handle, Gemm problem) {
  if (is_empty(problem)) return;
  require(problem.alpha != nullptr && problem.beta != nullptr, CUBLAS_STATUS_INVALID_VALUE,
          "alpha or beta is null");

  const Call call(handle, known_type(problem.scalar_type));
  problem.scalars_on_device = call.has_device_scalars;
  if (!problem.scalars_on_device) {
    if (is_known_to_be(call.scalar({problem.alpha, call.type}), 0)) problem.k = 0;
    if (problem.k == 0 && is_known_to_be(call.scalar({problem.beta, call.type}), 1)) return;
    require(problem.k == 0 || (problem.a.data != nullptr && problem.b.data != nullptr),
            CUBLAS_STATUS_INVALID_VALUE, "A or B is null");
  }
  require(problem.c.data != nullptr, CUBLAS_STATUS_INVALID_VALUE, "C is null");
  warn_where_cublas_fails(problem);
  if (!problem.allows_tf32) {
    problem.allows_tf32 = call.allows_tf32;
    problem.allows_emulation =
        (handle.math_mode & (emulating_math | CUBLAS_PEDANTIC_MATH)) == emulating_math;
  }
  backend().matmul(product_of(problem), call.queue);
}

Product product_of(const Gemm& problem) {
  const auto scalar = [&](const void* value) {
    return scalar_of({value, known_type(problem.scalar_type)}, problem.scalars_on_device);
  };
  const auto matrix = [&](const Operand& operand, Index rows, Index columns) {
    const Extent extent = stored_extent(operand, rows, columns);
    Matrix stored{
        const_cast<void*>(operand.data), known_type(operand.type), extent.rows, extent.columns, 1,
        operand.leading_dimension,       operand.batch_stride};
    stored.is_pointer_array = problem.uses_pointer_arrays;
    return with_operation(operand.operation, stored);
  };
  return {scalar(problem.alpha),
          matrix(problem.a, problem.m, problem.k),
          matrix(problem.b, problem.k, problem.n),
          scalar(problem.beta),
          matrix(problem.c, problem.m, problem.n),
          problem.batch_count,
          problem.allows_tf32 == true,
          problem.allows_emulation};
}

}  // namespace cublas_lazy::blas
