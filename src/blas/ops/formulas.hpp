// What each problem does with one element. The cpu backend loops over these, and kernels spread
// them.
#pragma once

#include "src/blas/ops/numbers.hpp"

namespace cublas_lazy {

template <class Number>
CUBLAS_LAZY_SHARED void combine(const Combination& problem, Index row, Index column) {
  auto& out = place<Number>(problem.out, row, column);
  if (problem.kind == Combination::copy) {
    out = element<Number>(problem.a, row, column);
    return;
  }
  if (problem.kind == Combination::scale_real) {
    out = value_of<typename Parts<Number>::Real>(problem.alpha) * out;
    return;
  }
  const auto alpha = value_of<Number>(problem.alpha);
  if (problem.kind == Combination::scale) {
    out = alpha * out;
  } else if (problem.kind == Combination::add_to) {
    if (!equals(alpha, 0)) out = alpha * element<Number>(problem.a, row, column) + out;
  } else {
    const auto beta = value_of<Number>(problem.beta);
    Number sum{};
    if (!equals(alpha, 0)) sum = alpha * element<Number>(problem.a, row, column);
    if (!equals(beta, 0)) sum = sum + beta * element<Number>(problem.b, row, column);
    out = sum;
  }
}

/// Every `step`th term of one row's sum, from `first`.
template <class Number>
CUBLAS_LAZY_SHARED Number partial_row_sum(const Gemv& problem, Index row, Index first, Index step) {
  Number sum{};
  if (equals(value_of<Number>(problem.alpha), 0)) return sum;
  for (Index column = first; column < problem.columns; column += step) {
    sum = sum + element<Number>(problem.a, row, column) * element<Number>(problem.x, column);
  }
  return sum;
}

template <class Number>
CUBLAS_LAZY_SHARED void finish_row(const Gemv& problem, Index row, Number sum) {
  const auto alpha = value_of<Number>(problem.alpha);
  const auto beta = value_of<Number>(problem.beta);
  auto& y = place<Number>(problem.y, row);
  if (equals(alpha, 0) && equals(beta, 1)) return;
  y = equals(beta, 0) ? alpha * sum : alpha * sum + beta * y;
}

/// A reduction of some of the elements. Sums are kept in f64 whatever the elements' type.
struct Partial {
  /// A dot product's two parts; a norm's middling, huge and tiny squares; or a sum or an extreme.
  double sums[3];
  Index index;  ///< Of the extreme, from 1; 0 before there is one.
};

// Squares outside this range are scaled, so that a norm neither overflows nor vanishes.
constexpr double norm_bound = 0x1p+480;
constexpr double norm_scale = 0x1p+560;

CUBLAS_LAZY_SHARED Partial reduced(Reduction::Kind kind, const Partial& a, const Partial& b) {
  if (kind != Reduction::greatest && kind != Reduction::least) {
    return {{a.sums[0] + b.sums[0], a.sums[1] + b.sums[1], a.sums[2] + b.sums[2]}, 0};
  }
  if (a.index == 0 || b.index == 0) return a.index == 0 ? b : a;
  const bool is_better =
      kind == Reduction::greatest ? b.sums[0] > a.sums[0] : b.sums[0] < a.sums[0];
  return is_better || (b.sums[0] == a.sums[0] && b.index < a.index) ? b : a;
}

template <class Real>
CUBLAS_LAZY_SHARED Complex<double> widened(Real number) {
  return {number, 0};
}

template <class Real>
CUBLAS_LAZY_SHARED Complex<double> widened(Complex<Real> number) {
  return {number.real, number.imaginary};
}

CUBLAS_LAZY_SHARED void add_square(Partial& partial, double magnitude) {
  const double huge = magnitude * (1 / norm_scale);
  const double tiny = magnitude * norm_scale;
  if (magnitude > norm_bound) {
    partial.sums[1] += huge * huge;
  } else if (magnitude < 1 / norm_bound) {
    partial.sums[2] += tiny * tiny;
  } else {
    partial.sums[0] += magnitude * magnitude;
  }
}

template <class Number>
CUBLAS_LAZY_SHARED Partial partial_of(const Reduction& problem, Index position) {
  const Complex<double> x = widened(element<Number>(problem.x, position));
  Partial partial{};
  if (problem.kind == Reduction::dot) {
    const Complex<double> y = widened(element<Number>(problem.y, position));
    // For real numbers the complex product would turn an infinity into NaN.
    const Complex<double> product =
        Parts<Number>::count == 2 ? x * y : Complex<double>{x.real * y.real, 0};
    return {{product.real, product.imaginary, 0}, 0};
  }
  const double real = __builtin_fabs(x.real);
  const double imaginary = __builtin_fabs(x.imaginary);
  if (problem.kind == Reduction::norm) {
    add_square(partial, real);
    add_square(partial, imaginary);
    return partial;
  }
  // Extremes are compared in the elements' own precision, and NaN is never one.
  const double magnitude{static_cast<typename Parts<Number>::Real>(real + imaginary)};
  return {{magnitude, 0, 0}, __builtin_isnan(magnitude) != 0 ? 0 : position + 1};
}

CUBLAS_LAZY_SHARED double norm_of(const Partial& total) {
  const double middling = total.sums[0];
  if (total.sums[1] > 0) {
    return __builtin_sqrt(total.sums[1] + middling / norm_scale / norm_scale) * norm_scale;
  }
  if (middling == 0) return __builtin_sqrt(total.sums[2]) / norm_scale;
  return __builtin_sqrt(middling + total.sums[2] / norm_scale / norm_scale);
}

template <class Number>
CUBLAS_LAZY_SHARED void finish_reduction(const Reduction& problem, const Partial& total) {
  using Real = typename Parts<Number>::Real;
  auto* number = static_cast<Real*>(problem.result);
  const Index index = total.index == 0 && problem.count > 0 ? 1 : total.index;
  if (problem.kind == Reduction::greatest || problem.kind == Reduction::least) {
    if (problem.has_wide_index) *static_cast<Index*>(problem.result) = index;
    if (!problem.has_wide_index) *static_cast<int*>(problem.result) = static_cast<int>(index);
    return;
  }
  number[0] = static_cast<Real>(problem.kind == Reduction::norm ? norm_of(total) : total.sums[0]);
  if (problem.kind == Reduction::dot && Parts<Number>::count == 2) {
    number[1] = static_cast<Real>(total.sums[1]);
  }
}

}  // namespace cublas_lazy
