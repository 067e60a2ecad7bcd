#include "src/blas/api/submit.hpp"

#include "loader/os/log.hpp"
#include "src/blas/algorithms/multiply.hpp"
#include "src/blas/algorithms/solve.hpp"
#include "src/blas/api/arguments.hpp"

namespace cublas_lazy::blas {
namespace {

bool is_triangular(const Matrix& matrix) {
  return matrix.symmetry == Symmetry::none && (matrix.above == 0 || matrix.below == 0);
}

/// Such calls would go wrong on a node where NVIDIA's library is in use.
void warn_where_cublas_fails(const Call& call, const Product& problem) {
  if (problem.a.columns == 0) {
    if (call.tiling)
      log_once(LogLevel::warn, "Xt: C is scaled, but NVIDIA's Xt does not do so for a k of 0");
    return;
  }
  const bool is_gemm_or_gemv = !call.tiling && problem.a.below == all_diagonals &&
                               problem.a.above == all_diagonals && is_general(problem.c);
  if (!is_gemm_or_gemv && (problem.a.data == nullptr || problem.b.data == nullptr)) {
    log_once(LogLevel::warn,
             "alpha is 0, so a null operand is not read, but NVIDIA's cuBLAS may fail on it");
  }
}

}  // namespace

void submit(const Call& call, Product problem) {
  if (problem.a.columns == 0) problem.alpha = constant(problem.alpha.type, 0);
  const bool only_scales = is_known_to_be(problem.alpha, 0);
  if (only_scales && is_known_to_be(problem.beta, 1)) return;
  if (!only_scales) {
    check_operand("A", problem.a, problem.batch_count);
    check_operand(problem.c.columns == 1 ? "x or B" : "B", problem.b, problem.batch_count);
  }
  check_operand("the output", problem.c, problem.batch_count);
  if (only_scales) warn_where_cublas_fails(call, problem);
  problem.allows_tf32 = call.allows_tf32;

  if (call.tiling) return multiply_by_tiles(problem, *call.tiling);
  if (only_scales) return scale(problem.beta, problem.c, problem.batch_count, call.queue);
  const bool is_in_place = problem.b.data == problem.c.data && is_triangular(problem.a) &&
                           is_known_to_be(problem.beta, 0);
  (is_in_place ? multiply_in_place : multiply)(problem, call.queue);
}

void submit(const Call& call, const Solve& problem) {
  const auto& [alpha, a, b, batch_count, is_scaled] = problem;
  if (is_known_to_be(alpha, 0)) return submit(call, Product{alpha, a, b, alpha, b, batch_count});
  check_operand("A", a, batch_count);
  check_operand(b.columns == 1 ? "x or B" : "B", b, batch_count);
  if (call.tiling) return solve_by_tiles(problem, *call.tiling);
  solve(problem, call.queue);
}

}  // namespace cublas_lazy::blas
