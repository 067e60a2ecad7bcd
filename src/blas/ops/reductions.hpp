// The arithmetic of dot, nrm2, asum, iamax and iamin, for the host and the kernels.
#pragma once

#include "src/blas/ops/numbers.hpp"
#include "src/blas/ops/problems.hpp"

namespace cublas_lazy {

/// A reduction of some of the elements. Sums are kept in f64 whatever the elements' type.
struct Partial {
  /// A dot product's two parts; a norm's middling, huge and tiny squares; or a sum or an extreme.
  double sums[3];
  Index index;  ///< Of the extreme, from 1; 0 before there is one.
};

// Squares outside this range are scaled, so that a norm neither overflows nor vanishes.
constexpr double norm_bound = 0x1p+480;
constexpr double norm_scale = 0x1p+560;

CUBLAS_LAZY_SHARED bool gives_index(Reduction::Kind kind) {
  return kind == Reduction::greatest || kind == Reduction::least;
}

CUBLAS_LAZY_SHARED Partial reduced(Reduction::Kind kind, Partial a, Partial b) {
  if (!gives_index(kind))
    return {{a.sums[0] + b.sums[0], a.sums[1] + b.sums[1], a.sums[2] + b.sums[2]}, 0};
  const double ours = a.sums[0];
  const double theirs = b.sums[0];
  const bool is_better = kind == Reduction::greatest ? theirs > ours : theirs < ours;
  const bool takes_b =
      a.index == 0 || (b.index != 0 && (is_better || (theirs == ours && b.index < a.index)));
  return {{takes_b ? theirs : ours, 0, 0}, takes_b ? b.index : a.index};
}

CUBLAS_LAZY_SHARED void add_square(Partial& partial, float part) {
  partial.sums[0] += squared_modulus(double{part});
}

CUBLAS_LAZY_SHARED void add_square(Partial& partial, double part) {
  const bool is_huge = modulus(part) > norm_bound;
  const bool is_tiny = modulus(part) < 1 / norm_bound;
  const double square = squared_modulus(part * (is_huge   ? 1 / norm_scale
                                                : is_tiny ? norm_scale
                                                          : 1));
  partial.sums[0] += is_huge || is_tiny ? 0 : square;
  partial.sums[1] += is_huge ? square : 0;
  partial.sums[2] += is_tiny ? square : 0;
}

/// Takes in one element. Positions must rise from call to call.
template <class Number>
CUBLAS_LAZY_SHARED void accumulate(Reduction::Kind kind, Partial& partial, Number x, Number y,
                                   Index position) {
  constexpr bool has_parts = Parts<Number>::count == 2;
  if (kind == Reduction::dot) {
    if constexpr (has_parts) {
      const auto sum = plus_product<double>(Complex<double>{partial.sums[0], partial.sums[1]},
                                            {x.real, x.imaginary}, {y.real, y.imaginary});
      partial.sums[0] = sum.real;
      partial.sums[1] = sum.imaginary;
    } else {
      partial.sums[0] += double{x} * double{y};
    }
  } else if (kind == Reduction::norm) {
    add_square(partial, real_part(x));
    if (has_parts) add_square(partial, imaginary_part(x));
  } else if (kind == Reduction::sum_of_magnitudes) {
    partial.sums[0] += sum_of_parts(x);
  } else {
    // NaN is never an extreme.
    const double size = sum_of_parts(x);
    const bool is_better =
        kind == Reduction::greatest ? size > partial.sums[0] : size < partial.sums[0];
    if (is_better || (partial.index == 0 && size >= 0)) {
      partial.sums[0] = size;
      partial.index = position + 1;
    }
  }
}

CUBLAS_LAZY_SHARED double norm_of(const Partial& total) {
  const double middling = total.sums[0];
  if (total.sums[1] > 0)
    return square_root(total.sums[1] + middling / norm_scale / norm_scale) * norm_scale;
  if (middling == 0) return square_root(total.sums[2]) / norm_scale;
  return square_root(middling + total.sums[2] / norm_scale / norm_scale);
}

/// `write` takes the number of a part of the result, and its value.
template <class Write>
CUBLAS_LAZY_SHARED void finish_reduction(const Reduction& problem, const Partial& total,
                                         Write write) {
  const Index index = total.index == 0 && problem.x.rows > 0 ? 1 : total.index;
  if (!gives_index(problem.kind)) {
    write(0, problem.kind == Reduction::norm ? norm_of(total) : total.sums[0]);
    if (is_complex(problem.result_type)) write(1, total.sums[1]);
  } else if (problem.has_wide_index) {
    *static_cast<Index*>(problem.result) = index;
  } else {
    *static_cast<int*>(problem.result) = static_cast<int>(index);
  }
}

}  // namespace cublas_lazy
