// cublasLtMatmul: checks the pointers of a request, and hands it to the backend.
#include "loader/os/log.hpp"
#include "src/blas/algorithms/multiply.hpp"
#include "src/blas/lt/algorithm.hpp"
#include "src/blas/lt/lt.hpp"
#include "src/blas/lt/matmul_request.hpp"

namespace cublas_lazy::lt {
namespace {

using blas::check_operand;
using blas::constant;
using blas::is_known_to_be;

void take_scalars(MatmulRequest& request, const void* alpha, const void* beta) {
  const Type type = blas::known_type(request.types.scale);
  const PointerMode mode = request.pointer_mode;
  Product& product = request.problem.product;
  const auto take = [&](const void* given, SideOperand& vector) {
    if (vector.step == 0) return blas::scalar_of({given, type}, mode == PointerMode::device);
    vector.data = const_cast<void*>(given);
    return constant(type, 1);
  };
  product.alpha = take(alpha, request.problem.epilogue.alphas);
  product.beta = mode == PointerMode::alpha_vector_and_beta_0
                     ? constant(type, 0)
                     : take(beta, request.problem.epilogue.betas);
}

bool has_sums_of(const MatmulRequest& request, uint32_t inputs) {
  return (request.epilogue_bits & inputs) != 0;
}

Matrix vector_in(const SideOperand& vector, Type type, Index length) {
  return {vector.data, type, vector.step != 0 ? length : 1, 1, 1, length, vector.batch_step};
}

/// Or its gradient. It is empty if there is neither.
Matrix bias_of(const MatmulRequest& request) {
  const Epilogue& epilogue = request.problem.epilogue;
  if (epilogue.bias.step == 0) return {};
  const Matrix& d = request.d.matrix;
  return vector_in(epilogue.bias, epilogue.bias_type,
                   has_sums_of(request, epilogue_bit::sums_of_b) ? d.columns : d.rows);
}

void check_pointers(const MatmulRequest& request) {
  const Product& product = request.problem.product;
  const Epilogue& epilogue = request.problem.epilogue;
  const Matrix& d = product.c;
  const auto check = [&](const char* name, const Matrix& operand) {
    check_operand(name, operand, product.batch_count);
  };
  const auto check_factors = [&](const char* name, const SideOperand& factors, Type type,
                                 Index count) {
    if (factors.data != nullptr || factors.step != 0) check(name, vector_in(factors, type, count));
  };
  require(request.c.matrix.data != d.data || d.data == nullptr || request.c.is_same_as(request.d),
          invalid, "C and D lie in one place, but their layouts differ");
  const bool has_product = !is_known_to_be(product.alpha, 0) && !blas::stores_nothing(d);
  if (has_product || has_sums_of(request, epilogue_bit::sums_of_a)) check("A", product.a);
  if (has_product || has_sums_of(request, epilogue_bit::sums_of_b)) check("B", product.b);
  if (!is_known_to_be(product.beta, 0)) check("C", request.c.matrix);
  check("D", d);
  check("the bias", bias_of(request));
  if (epilogue.has_aux) check("the auxiliary matrix", blas::aux_as_matrix(epilogue, d));
  if (epilogue.alphas.step != 0) check("alpha", blas::alphas_as_matrix(epilogue, d));
  check_factors("beta", epilogue.betas, product.beta.type, d.rows);
  check_factors("A's scale", epilogue.a_scale, Type::f32, d.rows);
  check_factors("B's scale", epilogue.b_scale, Type::f32, d.columns);
  for (const float* single :
       FourOf<const float*>{epilogue.c_scale, epilogue.d_scale, epilogue.d_amax, epilogue.aux_amax})
    check_factors("a scale or an amax", {const_cast<float*>(single), 0, 0}, Type::f32, 1);
  check_factors("a scale or an amax", {const_cast<float*>(epilogue.aux_scale), 0, 0}, Type::f32, 1);
}

/// Such products would fail on a node where NVIDIA's library is in use.
void warn_where_lt_fails(const MatmulRequest& request) {
  const Product& product = request.problem.product;
  const bool takes_8_bit_tensor_cores = is_fp8(product.a.type) || product.c.type == Type::i8;
  if (takes_8_bit_tensor_cores && (product.a.column_step != 1 || product.b.row_step != 1 ||
                                   (product.a.row_step | product.b.column_step) % 16 != 0)) {
    log_once(LogLevel::warn,
             "8-bit Lt product: this layout is computed, but NVIDIA's Lt may refuse it; that takes "
             "A transposed, B untransposed, and leading dimensions that are multiples of 16");
  }
  if (request.pointer_mode >= PointerMode::vectors &&
      (product.c.type != Type::i8 ||
       request.pointer_mode != PointerMode::alpha_vector_and_host_beta)) {
    log_once(LogLevel::warn,
             "Lt product with a vector of alpha: this is computed, but NVIDIA's Lt may refuse it, "
             "except from int8 to int8 with beta on the host");
  }
}

/// With no terms, a sum and a maximum are 0.
void zero_what_sums_d(const MatmulRequest& request, const blas::Queue& queue) {
  const Epilogue& epilogue = request.problem.epilogue;
  const auto zero = [&](const Matrix& vector, Index count) {
    if (vector.data != nullptr && vector.rows > 0)
      blas::scale(constant(vector.type, 0), vector, count, queue);
  };
  if (epilogue.has_bias_gradient) zero(bias_of(request), request.d.batch_count);
  for (float* amax : {epilogue.d_amax, epilogue.aux_amax})
    zero(blas::dense(amax, Type::f32, 1, 1, 1), 1);
}

/// The bias gradient of an input is that matrix times ones.
void sum_input(const MatmulRequest& request, const blas::Queue& queue) {
  const Product& product = request.problem.product;
  const Matrix lines =
      has_sums_of(request, epilogue_bit::sums_of_a) ? product.a : blas::transposed(product.b);
  if (lines.rows == 0) return;
  const Type real = lines.type == Type::f64 ? Type::f64 : Type::f32;
  blas::backend().matvec({constant(real, lines.columns > 0 ? 1 : 0),
                          lines,
                          {},
                          constant(real, 0),
                          bias_of(request),
                          product.batch_count},
                         queue);
}

void compute(const MatmulRequest& request, const std::optional<blas::Algorithm>& algorithm,
             const blas::Queue& queue) {
  FusedProduct problem = request.by_columns();
  const Product& product = problem.product;
  SideOperand& c = problem.epilogue.c;
  if (c.data == product.c.data || is_known_to_be(product.beta, 0)) c = {};
  if (c.data != nullptr && (is_complex(product.c.type) || product.c.type == Type::i32)) {
    // Their kernels have only the plain epilogue. A copy of f32 keeps the bits of i32.
    Matrix from = request.c.matrix;
    Matrix to = request.d.matrix;
    if (to.type == Type::i32) from.type = to.type = Type::f32;
    blas::copy_matrix(from, to, product.batch_count, queue);
    c = {};
  }
  blas::backend().lt().matmul(problem, algorithm, queue);
}

cublasStatus_t matmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha,
                      const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
                      cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
                      cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t d_layout,
                      const cublasLtMatmulAlgo_t* given_algorithm, void* workspace,
                      size_t workspace_bytes, cudaStream_t stream) {
  require_handle(handle);
  MatmulRequest request(operation, {a_layout, b_layout, c_layout, d_layout}, {a, b, c, d});
  require(workspace_bytes == 0 ||
              (workspace != nullptr && reinterpret_cast<uintptr_t>(workspace) % 256 == 0),
          invalid, "the workspace is null, or not aligned to 256 bytes");
  std::optional<blas::Algorithm> algorithm;
  if (given_algorithm != nullptr) {
    algorithm = StoredAlgorithm::in(given_algorithm, unsupported).configured();
    require(algorithm.has_value(), unsupported,
            "the algorithm has a setting that its capabilities do not list");
  }
  if (request.d.batch_count == 0) return CUBLAS_STATUS_SUCCESS;
  take_scalars(request, alpha, beta);
  check_pointers(request);
  warn_where_lt_fails(request);

  const blas::Queue queue{stream, blas::Workspace{workspace, workspace_bytes}};
  blas::stores_nothing(request.d.matrix) ? zero_what_sums_d(request, queue)
                                         : compute(request, algorithm, queue);
  if (has_sums_of(request, epilogue_bit::sums_of_a | epilogue_bit::sums_of_b))
    sum_input(request, queue);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

void add_matmul(FunctionTable& table) { CUBLAS_LAZY_ADD(table, cublasLtMatmul, matmul); }

}  // namespace cublas_lazy::lt
