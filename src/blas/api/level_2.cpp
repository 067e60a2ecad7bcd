// Matrix-vector products, triangular solves and rank updates, in every kind of storage.
#include "src/blas/api/api.hpp"
#include "src/blas/api/entry_points.hpp"
#include "src/blas/api/submit.hpp"
#include "src/blas/ops/backend.hpp"

namespace cublas_lazy::blas {
namespace level_2 {
namespace {

/// y = alpha * a * x + beta * y
void multiply_vector(const Call& call, ScalarPointer alpha, const Matrix& a, const void* x,
                     Index incx, ScalarPointer beta, void* y, Index incy) {
  check_stride(incx);
  check_stride(incy);
  if (a.rows == 0 || a.columns == 0) return;
  submit(call, {call.scalar(alpha), a, vector_of(call.type, x, a.columns, incx), call.scalar(beta),
                vector_of(call.type, y, a.rows, incy)});
}

void gemv(const Call& call, Operation operation, Index m, Index n, ScalarPointer alpha,
          const void* a, Index lda, const void* x, Index incx, ScalarPointer beta, void* y,
          Index incy) {
  if (is_empty_gemv(m, n)) return;
  const Scalar factor = call.scalar(alpha);
  const Index length = is_transposing(operation) ? n : m;
  // A single result is a dot product, whose one line of A needs no room for others.
  const bool is_dot = length == 1 && (operation != CUBLAS_OP_N || lda == 0);
  Matrix matrix = full_matrix(call.type, a, m, n, is_dot || is_known_to_be(factor, 0) ? m : lda);
  if (is_dot && operation == CUBLAS_OP_N) matrix.column_step = 0;
  matrix = with_operation(operation, matrix);
  check_output_stride(incy, length);
  submit(call, {factor, matrix, vector_of(call.type, x, matrix.columns, incx), call.scalar(beta),
                vector_of(call.type, y, length, incy)});
}

void gbmv(const Call& call, Operation operation, Index m, Index n, Index kl, Index ku,
          ScalarPointer alpha, const void* a, Index lda, const void* x, Index incx,
          ScalarPointer beta, void* y, Index incy) {
  const Matrix band = with_operation(operation, band_matrix(call.type, a, m, n, kl, ku, lda));
  multiply_vector(call, alpha, band, x, incx, beta, y, incy);
}

template <Symmetry symmetry>
void symv(const Call& call, FillMode fill, Index n, ScalarPointer alpha, const void* a, Index lda,
          const void* x, Index incx, ScalarPointer beta, void* y, Index incy) {
  const Matrix half = full_triangle(call.type, a, fill, n, at_least_1_if_empty(n, lda));
  multiply_vector(call, alpha, with_symmetry(symmetry, half), x, incx, beta, y, incy);
}

template <Symmetry symmetry>
void sbmv(const Call& call, FillMode fill, Index n, Index k, ScalarPointer alpha, const void* a,
          Index lda, const void* x, Index incx, ScalarPointer beta, void* y, Index incy) {
  const Matrix half = band_triangle(call.type, a, fill, n, k, lda);
  multiply_vector(call, alpha, with_symmetry(symmetry, half), x, incx, beta, y, incy);
}

template <Symmetry symmetry>
void spmv(const Call& call, FillMode fill, Index n, ScalarPointer alpha, const void* a,
          const void* x, Index incx, ScalarPointer beta, void* y, Index incy) {
  const Matrix half = packed_triangle(call.type, a, fill, n);
  multiply_vector(call, alpha, with_symmetry(symmetry, half), x, incx, beta, y, incy);
}

enum class Task { multiply, solve };

/// x = op(triangle) * x, or the other way round.
void apply_triangle(const Call& call, Task task, const Matrix& triangle, Operation operation,
                    DiagonalType diagonal, void* x, Index incx) {
  const Matrix a = with_operation(operation, with_diagonal(diagonal, triangle));
  check_stride(incx);
  if (a.rows == 0) return;
  const Matrix vector = vector_of(call.type, x, a.rows, incx);
  const Scalar one = constant(call.type, 1);
  if (task == Task::solve) return submit(call, Solve{one, a, vector});
  submit(call, {one, a, vector, constant(call.type, 0), vector});
}

template <Task task>
void on_full(const Call& call, FillMode fill, Operation operation, DiagonalType diagonal, Index n,
             const void* a, Index lda, void* x, Index incx) {
  apply_triangle(call, task, full_triangle(call.type, a, fill, n, lda), operation, diagonal, x,
                 incx);
}

template <Task task>
void on_band(const Call& call, FillMode fill, Operation operation, DiagonalType diagonal, Index n,
             Index k, const void* a, Index lda, void* x, Index incx) {
  apply_triangle(call, task, band_triangle(call.type, a, fill, n, k, lda), operation, diagonal, x,
                 incx);
}

template <Task task>
void on_packed(const Call& call, FillMode fill, Operation operation, DiagonalType diagonal, Index n,
               const void* a, void* x, Index incx) {
  apply_triangle(call, task, packed_triangle(call.type, a, fill, n), operation, diagonal, x, incx);
}

struct UpdateForm {
  bool conjugates;
  bool adds_mirror_image;
};

void update(const Call& call, UpdateForm form, ScalarPointer alpha, const void* x, Index incx,
            const void* y, Index incy, const Matrix& a) {
  check_stride(incx);
  check_stride(incy);
  if (a.rows == 0 || a.columns == 0) return;
  const RankUpdate problem{call.scalar(alpha), vector_of(call.type, x, a.rows, incx),
                           conjugated_if(form.conjugates, vector_of(call.type, y, a.columns, incy)),
                           a, form.adds_mirror_image};
  if (is_known_to_be(problem.alpha, 0)) return;
  check_operand("x", problem.x);
  check_operand("y", problem.y);
  check_operand("A", a);
  backend().update(problem, call.queue);
}

template <bool conjugates>
void ger(const Call& call, Index m, Index n, ScalarPointer alpha, const void* x, Index incx,
         const void* y, Index incy, void* a, Index lda) {
  update(call, {conjugates, false}, alpha, x, incx, y, incy, full_matrix(call.type, a, m, n, lda));
}

template <Symmetry symmetry>
void syr(const Call& call, FillMode fill, Index n, ScalarPointer alpha, const void* x, Index incx,
         void* a, Index lda) {
  update(call, {symmetry == Symmetry::hermitian, false}, alpha, x, incx, x, incx,
         as_output(symmetry, full_triangle(call.type, a, fill, n, lda)));
}

template <Symmetry symmetry>
void spr(const Call& call, FillMode fill, Index n, ScalarPointer alpha, const void* x, Index incx,
         void* a) {
  update(call, {symmetry == Symmetry::hermitian, false}, alpha, x, incx, x, incx,
         as_output(symmetry, packed_triangle(call.type, a, fill, n)));
}

template <Symmetry symmetry>
void syr2(const Call& call, FillMode fill, Index n, ScalarPointer alpha, const void* x, Index incx,
          const void* y, Index incy, void* a, Index lda) {
  update(call, {symmetry == Symmetry::hermitian, true}, alpha, x, incx, y, incy,
         as_output(symmetry, full_triangle(call.type, a, fill, n, lda)));
}

template <Symmetry symmetry>
void spr2(const Call& call, FillMode fill, Index n, ScalarPointer alpha, const void* x, Index incx,
          const void* y, Index incy, void* a) {
  update(call, {symmetry == Symmetry::hermitian, true}, alpha, x, incx, y, incy,
         as_output(symmetry, packed_triangle(call.type, a, fill, n)));
}

}  // namespace
}  // namespace level_2

void add_level_2(FunctionTable& table) {
  using namespace level_2;
  constexpr Symmetry symmetric = Symmetry::symmetric;
  constexpr Symmetry hermitian = Symmetry::hermitian;
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, gemv, gemv);
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, gbmv, gbmv);
  CUBLAS_LAZY_REAL(V2_AND_LEGACY, symv, symv<symmetric>);
  CUBLAS_LAZY_COMPLEX(V2, symv, symv<symmetric>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, hemv, symv<hermitian>);
  CUBLAS_LAZY_REAL(V2_AND_LEGACY, sbmv, sbmv<symmetric>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, hbmv, sbmv<hermitian>);
  CUBLAS_LAZY_REAL(V2_AND_LEGACY, spmv, spmv<symmetric>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, hpmv, spmv<hermitian>);

  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, trmv, on_full<Task::multiply>);
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, tbmv, on_band<Task::multiply>);
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, tpmv, on_packed<Task::multiply>);
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, trsv, on_full<Task::solve>);
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, tbsv, on_band<Task::solve>);
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, tpsv, on_packed<Task::solve>);

  CUBLAS_LAZY_REAL(V2_AND_LEGACY, ger, ger<false>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, geru, ger<false>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, gerc, ger<true>);
  CUBLAS_LAZY_REAL(V2_AND_LEGACY, syr, syr<symmetric>);
  CUBLAS_LAZY_COMPLEX(V2, syr, syr<symmetric>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, her, syr<hermitian>);
  CUBLAS_LAZY_REAL(V2_AND_LEGACY, spr, spr<symmetric>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, hpr, spr<hermitian>);
  CUBLAS_LAZY_REAL(V2_AND_LEGACY, syr2, syr2<symmetric>);
  CUBLAS_LAZY_COMPLEX(V2, syr2, syr2<symmetric>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, her2, syr2<hermitian>);
  CUBLAS_LAZY_REAL(V2_AND_LEGACY, spr2, spr2<symmetric>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, hpr2, spr2<hermitian>);
}

}  // namespace cublas_lazy::blas
