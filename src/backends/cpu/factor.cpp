// The unblocked solves and factorisations.
#include <algorithm>

#include "src/backends/cpu/elements.hpp"
#include "src/backends/cpu/loops.hpp"

namespace cublas_lazy::cpu {
namespace {

/// Calls `visit` with a number of the type, and the index of each member of the batch.
template <class Visit>
void for_each_member(Type type, Index batch_count, Visit visit) {
  with_number(type, [&](auto number) {
    for (Index batch = 0; batch < batch_count; ++batch) visit(number, batch);
  });
}

template <class Number>
void substitute(const Solve& problem, Index batch) {
  const Matrix& lower = problem.a;
  const Elements<Number> a(lower, batch);
  const Elements<Number> b(problem.b, batch);
  const auto alpha = blas::value_of<Number>(problem.alpha);
  const bool scales = !problem.is_scaled && !equals(alpha, 1);
  for_each_stored(problem.b, [&](Index row, Index column) {
    if (equals(alpha, 0)) return b.set(row, column, {});
    Number rest = scales ? alpha * b(row, column) : b(row, column);
    for (Index known = stored_columns(lower, row).first; known < row; ++known)
      rest = plus_product(rest, -a(row, known), b.at(known, column));
    b.set(row, column, lower.diagonal == Diagonal::unit ? rest : quotient(rest, a(row, row)));
  });
}

template <class Number>
int first_zero_on_diagonal(const Matrix& matrix, Index batch) {
  const Elements<Number> a(matrix, batch);
  for (int index = 0; index < std::min(matrix.rows, matrix.columns); ++index) {
    if (equals(a.at(index, index), 0)) return index + 1;
  }
  return 0;
}

template <class Number>
void eliminate(const LuFactorisation& problem, Index batch) {
  const Elements<Number> a(problem.a, batch);
  const Pivots& pivots = problem.pivots;
  const Index rows = problem.a.rows;
  for (int step = 0; step < problem.a.columns; ++step) {
    if (pivots.data != nullptr) {
      int best = step;
      for (int row = step + 1; row < rows; ++row) {
        if (pivot_weight(a.at(row, step)) > pivot_weight(a.at(best, step))) best = row;
      }
      pivots.data[batch * pivots.batch_step + step] = pivots.first_row + best + 1;
      a.swap_rows(step, best);
    }
    const Number pivot = a.at(step, step);
    if (equals(pivot, 0)) continue;
    for (Index row = step + 1; row < rows; ++row)
      a.set(row, step, quotient(a.at(row, step), pivot));
    for (Index column = step + 1; column < problem.a.columns; ++column) {
      const Number factor = -a.at(step, column);
      for (Index row = step + 1; row < rows; ++row)
        a.set(row, column, plus_product(a.at(row, column), a.at(row, step), factor));
    }
  }
  report_zero_pivot(problem, batch, first_zero_on_diagonal<Number>(problem.a, batch));
}

/// Leaves the reflector's vector below the diagonal, and gives its tau.
template <class Number>
Number make_reflector(const Elements<Number>& a, Index step, Index rows) {
  using Real = RealOf<Number>;
  Real largest = 0;
  for (Index row = step; row < rows; ++row)
    largest = std::max(largest, sum_of_parts(a.at(row, step)));
  const Rescaling<Real> rescaling(largest);
  Real squares = 0;
  for (Index row = step + 1; row < rows; ++row)
    squares += squared_modulus(rescaling.there * a.at(row, step));
  const Reflector<Number> reflector(a.at(step, step), squares, rescaling);
  a.set(step, step, reflector.diagonal);
  for (Index row = step + 1; row < rows; ++row)
    a.set(row, step, reflector.normalised(a.at(row, step)));
  return reflector.tau;
}

template <class Number>
void triangularise(const QrFactorisation& problem, Index batch) {
  const Elements<Number> a(problem.a, batch);
  const Elements<Number> b(problem.b, batch);
  const Index rows = problem.a.rows;
  for (Index step = 0; step < std::min(rows, problem.a.columns); ++step) {
    const Number tau = make_reflector(a, step, rows);
    if (problem.taus.data != nullptr) Elements<Number>(problem.taus, batch).set(step, 0, tau);
    if (equals(tau, 0)) continue;
    const auto reflect = [&](const Elements<Number>& matrix, Index column) {
      Number dot = matrix.at(step, column);
      for (Index row = step + 1; row < rows; ++row)
        dot = plus_product(dot, conjugated_if(true, a.at(row, step)), matrix.at(row, column));
      const Number factor = -(conjugated_if(true, tau) * dot);
      matrix.set(step, column, matrix.at(step, column) + factor);
      for (Index row = step + 1; row < rows; ++row)
        matrix.set(row, column, plus_product(matrix.at(row, column), a.at(row, step), factor));
    };
    for (Index column = step + 1; column < problem.a.columns; ++column) reflect(a, column);
    for (Index column = 0; column < problem.b.columns; ++column) reflect(b, column);
  }
  if (problem.infos != nullptr)
    problem.infos[batch] = first_zero_on_diagonal<Number>(problem.a, batch);
}

}  // namespace

void compute(const Solve& problem) {
  for_each_member(problem.b.type, problem.batch_count,
                  [&](auto number, Index batch) { substitute<decltype(number)>(problem, batch); });
}

void compute(const LuFactorisation& problem) {
  for_each_member(problem.a.type, problem.batch_count,
                  [&](auto number, Index batch) { eliminate<decltype(number)>(problem, batch); });
}

void compute(const QrFactorisation& problem) {
  for_each_member(problem.a.type, problem.batch_count, [&](auto number, Index batch) {
    triangularise<decltype(number)>(problem, batch);
  });
}

void compute(const RowSwaps& problem) {
  const auto count = static_cast<int>(problem.count);
  for_each_member(problem.b.type, problem.batch_count, [&](auto number, Index batch) {
    const Elements<decltype(number)> b(problem.b, batch);
    for (int done = 0; done < count; ++done) {
      const int row = problem.is_backward ? count - 1 - done : done;
      b.swap_rows(row, swapped_with(problem.pivots, batch, row, problem.b.rows));
    }
  });
}

void compute(const DiagonalCheck& problem) {
  for_each_member(problem.a.type, problem.batch_count, [&](auto number, Index batch) {
    problem.infos[batch] = first_zero_on_diagonal<decltype(number)>(problem.a, batch);
  });
}

}  // namespace cublas_lazy::cpu
