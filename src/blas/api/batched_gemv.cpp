// GEMV on a batch, also of 16-bit numbers.
#include "src/blas/api/api.hpp"
#include "src/blas/api/entry_points.hpp"
#include "src/blas/api/submit.hpp"

namespace cublas_lazy::blas {
namespace batched_gemv {
namespace {

/// The first member of a batch or an array of pointers, which remembers the type of the elements.
struct Members {
  template <class Element>
  Members(const Element* first) : data(first), type(known_type(type_of<Element>)) {}
  template <class Element>
  Members(Element* const* array)
      : data(array), type(known_type(type_of<std::remove_const_t<Element>>)), is_array(true) {}

  Matrix apart(Index stride, Matrix member) const {
    member.batch_step = stride;
    member.is_pointer_array = is_array;
    return member;
  }

  const void* data;
  Type type;
  bool is_array = false;
};

void strided(const Call& call, Operation operation, Index m, Index n, ScalarPointer alpha,
             Members a, Index lda, Index stride_a, Members x, Index incx, Index stride_x,
             ScalarPointer beta, Members y, Index incy, Index stride_y, Index batch_count) {
  if (is_empty_gemv(m, n) || batch_count == 0) return;
  check_size("batch count", batch_count);
  // A single result is a dot product, whose one line of A needs no room for others.
  if (is_transposing(operation) && n == 1) lda = m;
  const Matrix matrix = with_operation(operation, full_matrix(a.type, a.data, m, n, lda));
  check_output_stride(incy, matrix.rows);
  submit(call,
         {call.scalar(alpha), a.apart(stride_a, matrix),
          x.apart(stride_x, vector_of(x.type, x.data, matrix.columns, incx)), call.scalar(beta),
          y.apart(stride_y, vector_of(y.type, y.data, matrix.rows, incy)), batch_count});
}

void with_arrays(const Call& call, Operation operation, Index m, Index n, ScalarPointer alpha,
                 Members a, Index lda, Members x, Index incx, ScalarPointer beta, Members y,
                 Index incy, Index batch_count) {
  strided(call, operation, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, batch_count);
}

}  // namespace
}  // namespace batched_gemv

void add_batched_gemv(FunctionTable& table) {
#define CUBLAS_LAZY_BOTH_BATCHES(T, types)                             \
  CUBLAS_LAZY_PLAIN(T, types##gemvBatched, batched_gemv::with_arrays); \
  CUBLAS_LAZY_PLAIN(T, types##gemvStridedBatched, batched_gemv::strided)
  CUBLAS_LAZY_BOTH_BATCHES(S, S);
  CUBLAS_LAZY_BOTH_BATCHES(D, D);
  CUBLAS_LAZY_BOTH_BATCHES(C, C);
  CUBLAS_LAZY_BOTH_BATCHES(Z, Z);
  CUBLAS_LAZY_BOTH_BATCHES(S, HSH);
  CUBLAS_LAZY_BOTH_BATCHES(S, HSS);
  CUBLAS_LAZY_BOTH_BATCHES(S, TST);
  CUBLAS_LAZY_BOTH_BATCHES(S, TSS);
}

}  // namespace cublas_lazy::blas
