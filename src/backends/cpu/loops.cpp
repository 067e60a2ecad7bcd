// Levels 1 and 2.
#include "src/backends/cpu/loops.hpp"

#include <algorithm>
#include <array>

#include "src/backends/cpu/bounds.hpp"
#include "src/backends/cpu/elements.hpp"
#include "src/blas/ops/reductions.hpp"

namespace cublas_lazy::cpu {
namespace {

using blas::value_of;

/// A few rows at a time, so that either layout of A is read from the cache.
constexpr Index rows_at_once = 16;

/// A vector that is null stands for ones.
template <class Number, class Input>
std::array<Number, rows_at_once> sums_of_rows(const Product& problem, Index batch, Index top,
                                              Index rows) {
  const Elements<Number, Input> a(problem.a, batch);
  const Elements<Number, Input> x(problem.b, batch);
  std::array<Number, rows_at_once> sums{};
  const Index end = stored_columns(problem.a, top + rows - 1).end;
  for (Index column = stored_columns(problem.a, top).first; column < end; ++column) {
    const Number factor = problem.b.data != nullptr ? x(column) : from_real<Number>(1);
    for (Index row = top; row < top + rows; ++row) {
      Number& sum = sums[static_cast<size_t>(row - top)];
      if (is_stored(problem.a, row, column)) sum = plus_product(sum, a(row, column), factor);
    }
  }
  return sums;
}

template <class Number, class Input, class Output>
void multiply_vector(const Product& problem, Index batch) {
  const auto alpha = value_of<Number>(problem.alpha);
  const auto beta = value_of<Number>(problem.beta);
  if (equals(alpha, 0) && equals(beta, 1)) return;
  const Elements<Number, Output> y(problem.c, batch);
  for (Index top = 0; top < problem.c.rows; top += rows_at_once) {
    const Index rows = std::min(rows_at_once, problem.c.rows - top);
    std::array<Number, rows_at_once> sums{};
    if (!equals(alpha, 0)) sums = sums_of_rows<Number, Input>(problem, batch, top, rows);
    for (Index row = top; row < top + rows; ++row) {
      const Number product = alpha * sums[static_cast<size_t>(row - top)];
      y.set(row, 0, equals(beta, 0) ? product : plus_product(product, beta, y(row)));
    }
  }
}

void move_elements(const VectorMap& problem) {
  const Index size = blas::size_of(problem.y.type);
  for (Index row = 0; row < problem.y.rows; ++row) {
    char* x = static_cast<char*>(problem.x.data) + place_of(problem.x, row, 0) * size;
    char* y = static_cast<char*>(problem.y.data) + place_of(problem.y, row, 0) * size;
    if (problem.kind == VectorMap::swap) std::swap_ranges(x, x + size, y);
    if (problem.kind == VectorMap::copy) std::copy_n(x, size, y);
  }
}

template <class Number, class Access>
void map_elements(const MatrixMap& problem) {
  const MatrixFormula<Number> formula{problem.kind, value_of<Number>(problem.alpha),
                                      value_of<Number>(problem.beta)};
  // Only now is it known whether a term with its scalar on the device may be null.
  if (formula.reads_a()) check_bounds("A", problem.a, problem.batch_count);
  if (formula.reads_b()) check_bounds("B", problem.b, problem.batch_count);
  for (Index batch = 0; batch < problem.batch_count; ++batch) {
    const Access a(problem.a, batch);
    const Access b(problem.b, batch);
    const Access out(problem.out, batch);
    for_each_stored(problem.out, [&](Index row, Index column) {
      out.set(row, column,
              formula(formula.reads_a() ? a(row, column) : Number{},
                      formula.reads_b() ? b(row, column) : Number{}));
    });
  }
}

}  // namespace

void matvec(const Product& problem) {
  with_stored_number(problem.a.type, [&](auto number, auto input) {
    using Number = decltype(number);
    using Input = decltype(input);
    for (Index batch = 0; batch < problem.batch_count; ++batch) {
      (problem.c.type == problem.a.type ? multiply_vector<Number, Input, Input>
                                        : multiply_vector<Number, Input, Number>)(problem, batch);
    }
  });
}

void compute(const RankUpdate& problem) {
  with_number(problem.a.type, [&](auto number) {
    using Number = decltype(number);
    const auto alpha = value_of<Number>(problem.alpha);
    if (equals(alpha, 0)) return;
    const Elements<Number> x(problem.x);
    const Elements<Number> y(problem.y);
    const Elements<Number> a(problem.a);
    for_each_stored(problem.a, [&](Index row, Index column) {
      Number sum = plus_product(a(row, column), alpha * x(row), y(column));
      if (problem.adds_mirror_image)
        sum = sum + conjugated_if(problem.y.is_conjugated, alpha * y(row) * x(column));
      a.set(row, column, sum);
    });
  });
}

void compute(const VectorMap& problem) {
  if (only_moves(problem.kind)) return move_elements(problem);
  with_stored_number(problem.y.type, [&](auto number, auto stored) {
    using Number = decltype(number);
    const VectorFormula<Number> formula(problem, value_of<Number>);
    if (formula.changes_nothing(problem.kind)) return;
    const Elements<Number, decltype(stored)> x(problem.x);
    const Elements<Number, decltype(stored)> y(problem.y);
    for (Index row = 0; row < problem.y.rows; ++row) {
      Number of_x = x.at(row);
      Number of_y = y.at(row);
      formula.apply(problem.kind, of_x, of_y);
      if (writes_x(problem.kind)) x.set(row, 0, of_x);
      y.set(row, 0, of_y);
    }
  });
}

void compute(const MatrixMap& problem) {
  if (converts(problem)) return map_elements<double, AnyRealElements>(problem);
  with_number(problem.out.type, [&](auto number) {
    map_elements<decltype(number), Elements<decltype(number)>>(problem);
  });
}

void compute(const Reduction& problem) {
  Partial total{};
  with_stored_number(problem.x.type, [&](auto number, auto stored) {
    const Elements<decltype(number), decltype(stored)> x(problem.x);
    const Elements<decltype(number), decltype(stored)> y(problem.y);
    for (Index row = 0; row < problem.x.rows; ++row)
      accumulate(problem.kind, total, x(row), problem.kind == Reduction::dot ? y(row) : number,
                 row);
  });
  finish_reduction(problem, total, [&](int part, double value) {
    blas::store_real(problem.result, blas::real_type_of(problem.result_type), part, value);
  });
}

}  // namespace cublas_lazy::cpu
