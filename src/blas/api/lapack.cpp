// The batched factorisations, inverses and solves.
#include "loader/base/text.hpp"
#include "loader/os/log.hpp"
#include "src/blas/algorithms/solve.hpp"
#include "src/blas/api/api.hpp"
#include "src/blas/api/entry_points.hpp"

namespace cublas_lazy::blas {
namespace lapack {
namespace {

constexpr Index largest_matinv = 32;

Matrix batch_of(const Call& call, const void* array, Index rows, Index columns,
                Index leading_dimension) {
  return as_pointer_array(full_matrix(call.type, array, rows, columns, leading_dimension));
}

Matrix square_batch_of(const Call& call, const void* array, Index order, Index leading_dimension) {
  return batch_of(call, array, order, order, at_least_1_if_empty(order, leading_dimension));
}

void check_integers(const char* name, const int* integers, Index count) {
  check_operand(name, vector_of(Type::i32, integers, count, 1));
}

Pivots checked_pivots(const int* pivots, Index n, Index batch_count) {
  if (pivots != nullptr) check_integers("the pivots", pivots, n * batch_count);
  return {const_cast<int*>(pivots), n, 0};
}

struct Argument {
  int position;  ///< Counted from 1, without the handle.
  const char* name;
  bool is_valid;
};

/// As LAPACK does, sets `info` to minus the position of the first bad argument, or to 0.
void check_arguments(int* info, std::initializer_list<Argument> arguments) {
  require_blas_output(info);
  for (const Argument& argument : arguments) {
    if (argument.is_valid) continue;
    *info = -argument.position;
    reject(CUBLAS_STATUS_INVALID_VALUE, "an argument is not valid", argument.name);
  }
  *info = 0;
}

bool is_operation(Operation operation) {
  return operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C;
}

bool holds(Index leading_dimension, Index rows) {
  return leading_dimension >= std::max<Index>(rows, 1);
}

void getrf(const Call& call, Index n, const void* a, Index lda, int* pivots, int* infos,
           Index batch_count) {
  const Matrix matrices = square_batch_of(call, a, n, lda);
  check_size("batch count", batch_count);
  if (n == 0 || batch_count == 0) return;
  check_operand("A", matrices, batch_count);
  if (infos != nullptr) {
    check_integers("the infos", infos, batch_count);
  } else {
    log_once(LogLevel::warn,
             "getrfBatched: A is factored, but NVIDIA's cuBLAS may fault on null infos");
  }
  factor({matrices, checked_pivots(pivots, n, batch_count), infos, batch_count}, call.queue);
}

void getrs(const Call& call, Operation operation, Index n, Index nrhs, const void* a, Index lda,
           const int* pivots, const void* b, Index ldb, int* info, Index batch_count) {
  check_arguments(info, {{1, "trans", is_operation(operation)},
                         {2, "n", n >= 0},
                         {3, "nrhs", nrhs >= 0},
                         {5, "lda", holds(lda, n)},
                         {8, "ldb", holds(ldb, n)},
                         {10, "the batch count", batch_count >= 0}});
  if (n == 0 || nrhs == 0) return;
  if (batch_count == 0)
    return log_once(LogLevel::warn, "getrsBatched: NVIDIA's cuBLAS fails on an empty batch");
  const LuSolve problem{with_operation(operation, batch_of(call, a, n, n, lda)),
                        batch_of(call, b, n, nrhs, ldb), checked_pivots(pivots, n, batch_count),
                        batch_count, is_transposing(operation)};
  check_operand("A", problem.factors, batch_count);
  check_operand("B", problem.b, batch_count);
  solve(problem, call.queue);
}

std::optional<Inversion> inversion_of(const Call& call, Index n, const void* a, Index lda,
                                      const void* c, Index ldc, int* infos, Index batch_count) {
  const Inversion problem{square_batch_of(call, a, n, lda), square_batch_of(call, c, n, ldc), infos,
                          batch_count};
  check_size("batch count", batch_count);
  if (n == 0 || batch_count == 0) return std::nullopt;
  check_operand("A", problem.a, batch_count);
  check_operand("the inverse", problem.inverse, batch_count);
  check_integers("the infos", infos, batch_count);
  return problem;
}

void getri(const Call& call, Index n, const void* a, Index lda, const int* pivots, const void* c,
           Index ldc, int* infos, Index batch_count) {
  const std::optional<Inversion> problem =
      inversion_of(call, n, a, lda, c, ldc, infos, batch_count);
  if (!problem) return;
  require(a != c, CUBLAS_STATUS_INVALID_VALUE, "the inverse cannot take the place of the factors");
  solve(LuSolve{problem->a, problem->inverse, checked_pivots(pivots, n, batch_count), batch_count,
                false, infos},
        call.queue);
}

void matinv(const Call& call, Index n, const void* a, Index lda, const void* c, Index ldc,
            int* infos, Index batch_count) {
  if (n > largest_matinv) {
    reject(CUBLAS_STATUS_INVALID_VALUE, "n is over 32: use getrfBatched and getriBatched",
           concat("it is ", n));
  }
  if (const auto problem = inversion_of(call, n, a, lda, c, ldc, infos, batch_count))
    invert(*problem, call.queue);
}

void geqrf(const Call& call, Index m, Index n, const void* a, Index lda, const void* taus,
           int* info, Index batch_count) {
  check_arguments(info, {{1, "m", m >= 0},
                         {2, "n", n >= 0},
                         {4, "lda", holds(lda, m)},
                         {7, "the batch count", batch_count >= 0}});
  if (m == 0 || n == 0 || batch_count == 0) return;
  const QrFactorisation problem{batch_of(call, a, m, n, lda),
                                {},
                                as_pointer_array(vector_of(call.type, taus, std::min(m, n), 1)),
                                nullptr,
                                batch_count};
  check_operand("A", problem.a, batch_count);
  check_operand("tau", problem.taus, batch_count);
  backend().factor(problem, call.queue);
}

void gels(const Call& call, Operation operation, Index m, Index n, Index nrhs, const void* a,
          Index lda, const void* c, Index ldc, int* info, int* infos, Index batch_count) {
  // These are cuBLAS's numbers, which are not the arguments' positions.
  check_arguments(info, {{1, "m", m >= 0},
                         {2, "nrhs", nrhs >= 0},
                         {3, "n", n >= 0},
                         {5, "lda", holds(lda, m)},
                         {7, "ldc", holds(ldc, m)},
                         {8, "the batch count", batch_count >= 0}});
  if (m == 0 || n == 0 || batch_count == 0) return;
  require(operation == CUBLAS_OP_N && m >= n, CUBLAS_STATUS_NOT_SUPPORTED,
          "as in cuBLAS, A must be untransposed and no wider than tall");
  const QrFactorisation problem{
      batch_of(call, a, m, n, lda), batch_of(call, c, m, nrhs, ldc), {}, infos, batch_count};
  check_operand("A", problem.a, batch_count);
  // The kernel looks up each member, also of an empty C.
  require(c != nullptr, CUBLAS_STATUS_INVALID_VALUE, "the array for C is null");
  check_operand("C", problem.b, batch_count);
  if (infos != nullptr) check_integers("the infos", infos, batch_count);
  solve_least_squares(problem, call.queue);
}

}  // namespace
}  // namespace lapack

void add_lapack(FunctionTable& table) {
  using namespace lapack;
  CUBLAS_LAZY_ALL_TYPES(32_BIT, getrfBatched, getrf);
  CUBLAS_LAZY_ALL_TYPES(32_BIT, getrsBatched, getrs);
  CUBLAS_LAZY_ALL_TYPES(32_BIT, getriBatched, getri);
  CUBLAS_LAZY_ALL_TYPES(32_BIT, matinvBatched, matinv);
  CUBLAS_LAZY_ALL_TYPES(32_BIT, geqrfBatched, geqrf);
  CUBLAS_LAZY_ALL_TYPES(32_BIT, gelsBatched, gels);
}

}  // namespace cublas_lazy::blas
