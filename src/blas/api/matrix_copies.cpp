// geam, dgmm, tpttr and trttp.
#include "src/blas/api/api.hpp"
#include "src/blas/api/entry_points.hpp"
#include "src/blas/ops/backend.hpp"

namespace cublas_lazy::blas {
namespace matrix_copies {
namespace {

void geam(const Call& call, Operation op_a, Operation op_b, Index m, Index n, ScalarPointer alpha,
          const void* a, Index lda, ScalarPointer beta, const void* b, Index ldb, void* c,
          Index ldc) {
  MatrixMap problem{MatrixMap::sum, full_matrix(call.type, c, m, n, ldc),
                    operated_matrix(call.type, a, op_a, m, n, lda),
                    operated_matrix(call.type, b, op_b, m, n, ldb)};
  if (m == 0 || n == 0) return;
  require((a != c || (op_a == CUBLAS_OP_N && lda == ldc)) &&
              (b != c || (op_b == CUBLAS_OP_N && ldb == ldc)),
          CUBLAS_STATUS_INVALID_VALUE,
          "C can share its memory only with an operand of the same layout");
  const auto factor_of = [&](const char* name, const Matrix& term, ScalarPointer pointer) {
    // Here cuBLAS takes a null scalar for 0.
    const Scalar factor =
        pointer.address != nullptr ? call.scalar(pointer) : constant(call.type, 0);
    const bool may_be_zero = factor.on_device != nullptr;
    if (!is_known_to_be(factor, 0) && (term.data != nullptr || !may_be_zero))
      check_operand(name, term);
    return factor;
  };
  problem.alpha = factor_of("A", problem.a, alpha);
  problem.beta = factor_of("B", problem.b, beta);
  check_operand("C", problem.out);
  backend().map(problem, call.queue);
}

void dgmm(const Call& call, SideMode side, Index m, Index n, const void* a, Index lda,
          const void* x, Index incx, void* c, Index ldc) {
  const Matrix in = full_matrix(call.type, a, m, n, lda);
  const Matrix out = full_matrix(call.type, c, m, n, ldc);
  // Every column is x.
  Matrix factors = vector_of(call.type, x, is_left(side) ? m : n, incx);
  if (m == 0 || n == 0) return;
  require(a != c || lda == ldc || n == 1, CUBLAS_STATUS_INVALID_VALUE,
          "C can share its memory only with an operand of the same layout");
  check_operand("A", in);
  check_operand("x", factors);
  check_operand("C", out);
  factors.columns = is_left(side) ? n : m;
  backend().map({MatrixMap::product, out, in, is_left(side) ? factors : transposed(factors)},
                call.queue);
}

void copy_triangle(const Call& call, const Matrix& from, const Matrix& to) {
  if (to.rows == 0) return;
  check_operand("the input", from);
  check_operand("the output", to);
  backend().map({MatrixMap::copy, to, from}, call.queue);
}

void tpttr(const Call& call, FillMode fill, Index n, const void* packed, void* a, Index lda) {
  copy_triangle(call, packed_triangle(call.type, packed, fill, n),
                full_triangle(call.type, a, fill, n, lda));
}

void trttp(const Call& call, FillMode fill, Index n, const void* a, Index lda, void* packed) {
  copy_triangle(call, full_triangle(call.type, a, fill, n, lda),
                packed_triangle(call.type, packed, fill, n));
}

}  // namespace
}  // namespace matrix_copies

void add_matrix_copies(FunctionTable& table) {
  using namespace matrix_copies;
  CUBLAS_LAZY_ALL_TYPES(PLAIN, geam, geam);
  CUBLAS_LAZY_ALL_TYPES(PLAIN, dgmm, dgmm);
  CUBLAS_LAZY_ALL_TYPES(32_BIT, tpttr, tpttr);
  CUBLAS_LAZY_ALL_TYPES(32_BIT, trttp, trttp);
}

}  // namespace cublas_lazy::blas
