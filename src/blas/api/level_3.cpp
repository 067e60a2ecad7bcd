// Level 3 beside GEMM's own family. A matrix on the right becomes one on the left by transposing
// the whole equation.
#include "loader/base/text.hpp"
#include "loader/os/log.hpp"
#include "src/blas/api/api.hpp"
#include "src/blas/api/entry_points.hpp"
#include "src/blas/api/submit.hpp"

namespace cublas_lazy::blas {
namespace level_3 {
namespace {

Matrix seen_from(SideMode side, const Matrix& matrix) {
  return is_left(side) ? matrix : transposed(matrix);
}

void warn_if_null(ScalarPointer unread) {
  if (unread.address != nullptr) return;
  log_once(LogLevel::warn,
           "nothing is to be computed, but NVIDIA's cuBLAS may fail on a null scalar");
}

/// The forms that have no handle of cuBLAS's.
void gemm(const Call& call, Operation op_a, Operation op_b, Index m, Index n, Index k,
          ScalarPointer alpha, const void* a, Index lda, const void* b, Index ldb,
          ScalarPointer beta, void* c, Index ldc) {
  const Matrix left = operated_matrix(call.type, a, op_a, m, k, lda);
  const Matrix right = operated_matrix(call.type, b, op_b, k, n, ldb);
  const Matrix out = full_matrix(call.type, c, m, n, ldc);
  if (m > 0 && n > 0) submit(call, {call.scalar(alpha), left, right, call.scalar(beta), out});
}

void multiply_symmetric(const Call& call, SideMode side, Index m, Index n, ScalarPointer alpha,
                        const Matrix& a, const void* b, Index ldb, ScalarPointer beta, void* c,
                        Index ldc) {
  const Matrix other = seen_from(side, full_matrix(call.type, b, m, n, ldb));
  const Matrix out = seen_from(side, full_matrix(call.type, c, m, n, ldc));
  if (m > 0 && n > 0)
    submit(call, {call.scalar(alpha), seen_from(side, a), other, call.scalar(beta), out});
}

template <Symmetry symmetry>
void symm(const Call& call, SideMode side, FillMode fill, Index m, Index n, ScalarPointer alpha,
          const void* a, Index lda, const void* b, Index ldb, ScalarPointer beta, void* c,
          Index ldc) {
  const Matrix half = full_triangle(call.type, a, fill, is_left(side) ? m : n, lda);
  multiply_symmetric(call, side, m, n, alpha, with_symmetry(symmetry, half), b, ldb, beta, c, ldc);
}

void spmm(const Call& call, SideMode side, FillMode fill, Index m, Index n, ScalarPointer alpha,
          const void* a, const void* b, Index ldb, ScalarPointer beta, void* c, Index ldc) {
  const Matrix half = packed_triangle(call.type, a, fill, is_left(side) ? m : n);
  multiply_symmetric(call, side, m, n, alpha, with_symmetry(Symmetry::symmetric, half), b, ldb,
                     beta, c, ldc);
}

/// One triangle of c = alpha * op(a) * op(b)ᵀ + beta * c, or with the adjoint.
template <Symmetry symmetry>
std::optional<Product> rank_k_update(const Call& call, FillMode fill, Operation operation, Index n,
                                     Index k, ScalarPointer alpha, const void* a, Index lda,
                                     const void* b, Index ldb, ScalarPointer beta, void* c,
                                     Index ldc) {
  constexpr bool is_hermitian = symmetry == Symmetry::hermitian;
  // cuBLAS takes either transposition for the one that fits.
  if (is_transposing(operation)) operation = is_hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
  const Matrix left = operated_matrix(call.type, a, operation, n, k, lda);
  const Matrix right =
      conjugated_if(is_hermitian, transposed(operated_matrix(call.type, b, operation, n, k, ldb)));
  const Matrix out = as_output(symmetry, full_triangle(call.type, c, fill, n, ldc));
  if (n == 0) {
    warn_if_null(alpha);
    warn_if_null(beta);
    return std::nullopt;
  }
  return Product{call.scalar(alpha), left, right, call.scalar(beta), out};
}

template <Symmetry symmetry>
void syrkx(const Call& call, FillMode fill, Operation operation, Index n, Index k,
           ScalarPointer alpha, const void* a, Index lda, const void* b, Index ldb,
           ScalarPointer beta, void* c, Index ldc) {
  if (const std::optional<Product> problem =
          rank_k_update<symmetry>(call, fill, operation, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
    submit(call, *problem);
}

template <Symmetry symmetry>
void syrk(const Call& call, FillMode fill, Operation operation, Index n, Index k,
          ScalarPointer alpha, const void* a, Index lda, ScalarPointer beta, void* c, Index ldc) {
  syrkx<symmetry>(call, fill, operation, n, k, alpha, a, lda, a, lda, beta, c, ldc);
}

template <Symmetry symmetry, bool is_3m>
void syrk_ex(const Call& call, FillMode fill, Operation operation, Index n, Index k,
             ScalarPointer alpha, const void* a, cudaDataType a_type, Index lda, ScalarPointer beta,
             void* c, cudaDataType c_type, Index ldc) {
  std::optional<Product> problem =
      rank_k_update<symmetry>(call, fill, operation, n, k, alpha, a, lda, a, lda, beta, c, ldc);
  if (!problem || (is_known_to_be(problem->alpha, 0) && is_known_to_be(problem->beta, 1))) return;
  if (a_type != CUDA_C_32F || c_type != CUDA_C_32F) {
    reject(
        CUBLAS_STATUS_NOT_SUPPORTED, "this combination of types is not supported",
        concat("cudaDataType of A ", static_cast<int>(a_type), ", C ", static_cast<int>(c_type)));
  }
  if (is_3m && k == 0)
    log_once(LogLevel::warn,
             "syrk3mEx, herk3mEx: C is scaled, but NVIDIA's cuBLAS may refuse a k of 0");
  submit(call, *problem);
}

template <Symmetry symmetry>
void syr2k(const Call& call, FillMode fill, Operation operation, Index n, Index k,
           ScalarPointer alpha, const void* a, Index lda, const void* b, Index ldb,
           ScalarPointer beta, void* c, Index ldc) {
  std::optional<Product> problem =
      rank_k_update<symmetry>(call, fill, operation, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  if (!problem) return;
  submit(call, *problem);
  constexpr bool is_hermitian = symmetry == Symmetry::hermitian;
  const Product mirrored = transposed(*problem);
  problem->alpha.is_conjugated = is_hermitian;
  problem->a = conjugated_if(is_hermitian, mirrored.a);
  problem->b = conjugated_if(is_hermitian, mirrored.b);
  problem->beta = constant(call.type, 1);
  submit(call, *problem);
}

/// op(A), as it multiplies from the left.
Matrix triangle_on(const Call& call, SideMode side, FillMode fill, Operation operation,
                   DiagonalType diagonal, Index m, Index n, const void* a, Index lda) {
  const Matrix stored = full_triangle(call.type, a, fill, is_left(side) ? m : n, lda);
  return seen_from(side, with_operation(operation, with_diagonal(diagonal, stored)));
}

void trmm(const Call& call, SideMode side, FillMode fill, Operation operation,
          DiagonalType diagonal, Index m, Index n, ScalarPointer alpha, const void* a, Index lda,
          const void* b, Index ldb, void* c, Index ldc) {
  const Matrix triangle = triangle_on(call, side, fill, operation, diagonal, m, n, a, lda);
  const Matrix in = seen_from(side, full_matrix(call.type, b, m, n, ldb));
  const Matrix out = seen_from(side, full_matrix(call.type, c, m, n, ldc));
  if (m == 0 || n == 0) return;
  require(b != c || ldb == ldc || n == 1, CUBLAS_STATUS_INVALID_VALUE,
          "C can share its memory only with a B of the same layout");
  submit(call, {call.scalar(alpha), triangle, in, constant(call.type, 0), out});
}

void trmm_in_place(const Call& call, SideMode side, FillMode fill, Operation operation,
                   DiagonalType diagonal, Index m, Index n, ScalarPointer alpha, const void* a,
                   Index lda, void* b, Index ldb) {
  trmm(call, side, fill, operation, diagonal, m, n, alpha, a, lda, b, ldb, b, ldb);
}

void trsm(const Call& call, SideMode side, FillMode fill, Operation operation,
          DiagonalType diagonal, Index m, Index n, ScalarPointer alpha, const void* a, Index lda,
          void* b, Index ldb) {
  const Matrix triangle = triangle_on(call, side, fill, operation, diagonal, m, n, a, lda);
  const Matrix out = seen_from(side, full_matrix(call.type, b, m, n, ldb));
  if (m > 0 && n > 0) submit(call, Solve{call.scalar(alpha), triangle, out});
}

void trsm_batched(const Call& call, SideMode side, FillMode fill, Operation operation,
                  DiagonalType diagonal, Index m, Index n, ScalarPointer alpha, const void* a,
                  Index lda, const void* b, Index ldb, Index batch_count) {
  const Matrix triangle = triangle_on(call, side, fill, operation, diagonal, m, n, a, lda);
  const Matrix out = seen_from(side, full_matrix(call.type, b, m, n, ldb));
  check_size("batch count", batch_count);
  if (m == 0 || n == 0 || batch_count == 0) return warn_if_null(alpha);
  submit(call,
         Solve{call.scalar(alpha), as_pointer_array(triangle), as_pointer_array(out), batch_count});
}

}  // namespace
}  // namespace level_3

void add_level_3(FunctionTable& table) {
  using namespace level_3;
  constexpr Symmetry symmetric = Symmetry::symmetric;
  constexpr Symmetry hermitian = Symmetry::hermitian;
#define CUBLAS_LAZY_EVERY_API(T, name, ...)        \
  CUBLAS_LAZY_V2_AND_LEGACY(T, name, __VA_ARGS__); \
  CUBLAS_LAZY_XT(T, name, __VA_ARGS__)
  CUBLAS_LAZY_ALL_TYPES(LEGACY, gemm, level_3::gemm);
  CUBLAS_LAZY_ALL_TYPES(XT, gemm, level_3::gemm);
  CUBLAS_LAZY_ALL_TYPES(EVERY_API, symm, symm<symmetric>);
  CUBLAS_LAZY_COMPLEX(EVERY_API, hemm, symm<hermitian>);
  CUBLAS_LAZY_ALL_TYPES(XT, spmm, spmm);

  CUBLAS_LAZY_ALL_TYPES(EVERY_API, syrk, syrk<symmetric>);
  CUBLAS_LAZY_COMPLEX(EVERY_API, herk, syrk<hermitian>);
  CUBLAS_LAZY_ALL_TYPES(EVERY_API, syr2k, syr2k<symmetric>);
  CUBLAS_LAZY_COMPLEX(EVERY_API, her2k, syr2k<hermitian>);
  CUBLAS_LAZY_ALL_TYPES(PLAIN, syrkx, syrkx<symmetric>);
  CUBLAS_LAZY_ALL_TYPES(XT, syrkx, syrkx<symmetric>);
  CUBLAS_LAZY_COMPLEX(PLAIN, herkx, syrkx<hermitian>);
  CUBLAS_LAZY_COMPLEX(XT, herkx, syrkx<hermitian>);
  CUBLAS_LAZY_PLAIN(C, CsyrkEx, syrk_ex<symmetric, false>);
  CUBLAS_LAZY_PLAIN(C, Csyrk3mEx, syrk_ex<symmetric, true>);
  CUBLAS_LAZY_PLAIN(C, CherkEx, syrk_ex<hermitian, false>);
  CUBLAS_LAZY_PLAIN(C, Cherk3mEx, syrk_ex<hermitian, true>);

  CUBLAS_LAZY_ALL_TYPES(V2, trmm, trmm);
  CUBLAS_LAZY_ALL_TYPES(XT, trmm, trmm);
  CUBLAS_LAZY_ALL_TYPES(LEGACY, trmm, trmm_in_place);
  CUBLAS_LAZY_ALL_TYPES(EVERY_API, trsm, trsm);
  CUBLAS_LAZY_ALL_TYPES(PLAIN, trsmBatched, trsm_batched);
}

}  // namespace cublas_lazy::blas
