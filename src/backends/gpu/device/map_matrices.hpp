// What sets each element of a matrix by itself: geam, dgmm, the copies, and the rank updates.
#pragma once

#include "src/backends/gpu/device/common/matrix.hpp"
#include "src/backends/gpu/device/common/stored_types.hpp"

namespace cublas_lazy::builtin {

/// Where this thread's strip lies, in every operand.
template <class Number, bool has_whole_elements = false>
struct StripPlace {
  static constexpr int length = strip_length(sizeof(Number));

  DEVICE explicit StripPlace(const StripLayout& layout)
      : stride(vector_threads >> layout.log2_of_rows) {
    const auto tile = static_cast<unsigned>(ptx::block_index());
    const unsigned tile_column = tile / layout.tiles_down;
    const int thread = thread_index();
    batch = tile_column / layout.tiles_across;
    row = (Index{tile % layout.tiles_down} << layout.log2_of_rows) +
          (layout.mixes_layouts ? thread / 32 * 8 + thread % 8
                                : thread & ((1 << layout.log2_of_rows) - 1));
    column = Index{tile_column % layout.tiles_across} * length * stride +
             (layout.mixes_layouts ? thread % 32 / 8 : thread >> layout.log2_of_rows);
  }

  template <class Element = Number>
  DEVICE Strip<Element, length, has_whole_elements> in(const Matrix& matrix) const {
    return {matrix, batch, row, column, stride};
  }

  int stride;
  Index batch;
  Index row;
  Index column;
};

template <class Config>
struct MapMatrices {
  using Number = typename Config::Input;
  static constexpr int length = StripPlace<Number>::length;

  template <bool has_whole_elements>
  DEVICE static void map(const MatrixMap& problem, const StripLayout& layout) {
    const StripPlace<Number, has_whole_elements> place(layout);
    const auto out = place.in(problem.out);
    if (out.is_empty()) return;
    const MatrixFormula<Number> formula{problem.kind, value_of<Number>(problem.alpha),
                                        value_of<Number>(problem.beta)};
    Number a[length] = {};
    Number b[length] = {};
    if (formula.reads_a()) place.in(problem.a).load(problem.a, a);
    if (formula.reads_b()) place.in(problem.b).load(problem.b, b);
#pragma unroll
    for (int i = 0; i < length; ++i) a[i] = formula(a[i], b[i]);
    out.store(a);
  }

  KERNEL(vector_threads, 4) void run(const StripArguments<MatrixMap> arguments) {
    const MatrixMap& problem = arguments.problem;
    if (have_whole_elements<Number>(problem.a, problem.b, problem.out))
      return map<true>(problem, arguments.layout);
    map<false>(problem, arguments.layout);
  }
};

/// A sum of real matrices whose types are known only at run time.
template <class Config>
struct ConvertMatrices {
  using Real = typename Config::Accumulator;
  static constexpr int length = StripPlace<Real>::length;

  template <class Visit>
  DEVICE static void with_type_of(const Matrix& matrix, Visit visit) {
    if constexpr (__is_same(Real, double)) {
      OneOf<int, double>::with(matrix.type, visit);
    } else {
      OneOf<Half, Bfloat16, signed char, unsigned char, E4m3, E5m2, float>::with(matrix.type,
                                                                                 visit);
    }
  }

  DEVICE static void load(const StripPlace<Real>& place, const Matrix& matrix,
                          Real (&numbers)[length]) {
    with_type_of(matrix, [&](auto element) {
      decltype(element) elements[length];
      place.template in<decltype(element)>(matrix).fetch(elements);
#pragma unroll
      for (int i = 0; i < length; ++i) numbers[i] = to_accumulator<Real>(elements[i]);
    });
  }

  KERNEL(vector_threads, 4) void run(const StripArguments<MatrixMap> arguments) {
    const MatrixMap& problem = arguments.problem;
    const StripPlace<Real> place(arguments.layout);
    if (place.in(problem.out).is_empty()) return;
    const MatrixFormula<Real> formula{MatrixMap::sum, real_value_of<Real>(problem.alpha),
                                      real_value_of<Real>(problem.beta)};
    Real a[length] = {};
    Real b[length] = {};
    if (formula.reads_a()) load(place, problem.a, a);
    if (formula.reads_b()) load(place, problem.b, b);
    with_type_of(problem.out, [&](auto element) {
      decltype(element) elements[length];
#pragma unroll
      for (int i = 0; i < length; ++i) store(elements[i], formula(a[i], b[i]));
      place.template in<decltype(element)>(problem.out).store(elements);
    });
  }
};

template <class Config>
struct UpdateRank {
  using Number = typename Config::Input;
  static constexpr int length = StripPlace<Number>::length;

  template <bool has_whole_elements>
  DEVICE static void update(const RankUpdate& problem, const StripLayout& layout) {
    const StripPlace<Number, has_whole_elements> place(layout);
    const auto strip = place.in(problem.a);
    const auto alpha = value_of<Number>(problem.alpha);
    if (strip.is_empty() || equals(alpha, 0)) return;
    Number a[length];
    strip.fetch(a);
    const bool conjugates = problem.y.is_conjugated;
    const auto add_outer_product = [&](Number factor, const Matrix& down, const Matrix& across) {
      factor = factor * load_element<has_whole_elements>(address_of<Number>(down, 0, place.row));
      const Number* next = address_of<Number>(across, 0, place.column);
#pragma unroll
      for (int i = 0; i < length; ++i, next += across.row_step * place.stride) {
        Number other{};
        if (strip.stores(i)) other = load_element<has_whole_elements>(next);
        a[i] = plus_product(a[i], factor, conjugated_if(conjugates, other));
      }
    };
    add_outer_product(alpha, problem.x, problem.y);
    if (problem.adds_mirror_image)
      add_outer_product(conjugated_if(conjugates, alpha), problem.y, problem.x);
#pragma unroll
    for (int i = 0; i < length; ++i) a[i] = meant_by(problem.a, a[i], strip.is_on_diagonal(i));
    strip.store(a);
  }

  KERNEL(vector_threads, 4) void run(const StripArguments<RankUpdate> arguments) {
    const RankUpdate& problem = arguments.problem;
    if (have_whole_elements<Number>(problem.a, problem.x, problem.y))
      return update<true>(problem, arguments.layout);
    update<false>(problem, arguments.layout);
  }
};

}  // namespace cublas_lazy::builtin
