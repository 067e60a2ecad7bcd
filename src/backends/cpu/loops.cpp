#include "src/backends/cpu/loops.hpp"

#include "src/backends/cpu/heap.hpp"
#include "src/blas/ops/formulas.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::cpu {
namespace {

/// On a GPU an overrun is a fault. Here it would corrupt the program's heap.
template <class Number>
void check_bounds(const View& view, Index rows, Index columns = 1) {
  if (rows == 0) return;
  Index down = 0;
  Index across = 0;
  Index span = 0;
  const bool fits = !__builtin_mul_overflow(rows - 1, view.row_step, &down) &&
                    !__builtin_mul_overflow(columns - 1, view.column_step, &across) &&
                    !__builtin_add_overflow(down, across, &span) && span < INT64_MAX / 32;
  // Only a vector runs backwards.
  const auto elements = static_cast<size_t>(span < 0 ? -span : span) + 1;
  require(fits && view.data != nullptr &&
              stays_in_block(static_cast<Number*>(view.data) + std::min<Index>(span, 0), 0,
                             elements * sizeof(Number), 1),
          CUBLAS_STATUS_INVALID_VALUE, "an operand is null or runs past the end of its allocation");
}

template <class Number>
void loop(const Combination& problem) {
  const auto is_used = [](const Scalar& scalar) { return !equals(value_of<Number>(scalar), 0); };
  const bool is_sum = problem.kind == Combination::sum;
  if (problem.kind == Combination::copy ||
      ((is_sum || problem.kind == Combination::add_to) && is_used(problem.alpha))) {
    check_bounds<Number>(problem.a, problem.rows, problem.columns);
  }
  if (is_sum && is_used(problem.beta))
    check_bounds<Number>(problem.b, problem.rows, problem.columns);
  check_bounds<Number>(problem.out, problem.rows, problem.columns);
  for (Index column = 0; column < problem.columns; ++column) {
    for (Index row = 0; row < problem.rows; ++row) combine<Number>(problem, row, column);
  }
}

template <class Number>
void loop(const Gemv& problem) {
  if (!equals(value_of<Number>(problem.alpha), 0)) {
    check_bounds<Number>(problem.a, problem.rows, problem.columns);
    check_bounds<Number>(problem.x, problem.columns);
  }
  check_bounds<Number>(problem.y, problem.rows);
  for (Index row = 0; row < problem.rows; ++row)
    finish_row(problem, row, partial_row_sum<Number>(problem, row, 0, 1));
}

template <class Number>
void loop(const Reduction& problem) {
  check_bounds<Number>(problem.x, problem.count);
  if (problem.kind == Reduction::dot) check_bounds<Number>(problem.y, problem.count);
  Partial total{};
  for (Index i = 0; i < problem.count; ++i)
    total = reduced(problem.kind, total, partial_of<Number>(problem, i));
  finish_reduction<Number>(problem, total);
}

template <class Problem>
void loop_by_type(const Problem& problem, cudaDataType type) {
  switch (type) {
    case CUDA_R_64F: return loop<double>(problem);
    case CUDA_C_32F: return loop<Complex<float>>(problem);
    case CUDA_C_64F: return loop<Complex<double>>(problem);
    default: return loop<float>(problem);
  }
}

}  // namespace

void compute(const Combination& problem, cudaDataType type) { loop_by_type(problem, type); }
void compute(const Gemv& problem, cudaDataType type) { loop_by_type(problem, type); }
void compute(const Reduction& problem, cudaDataType type) { loop_by_type(problem, type); }

}  // namespace cublas_lazy::cpu
