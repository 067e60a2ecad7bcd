// C = alpha * accumulator + beta * C, for one element.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"

namespace cublas_lazy::builtin {

template <class Real>
DEVICE Real one(Real /*of_its_type*/) {
  return 1;
}
template <class Real>
DEVICE Complex<Real> one(Complex<Real> /*of_its_type*/) {
  return {1, 0};
}

/// With split-K the accumulators are written as they are, and the reduction scales them.
template <class Accumulator>
struct Scaling {
  DEVICE explicit Scaling(const GemmArguments& arguments)
      : has_product(builtin::has_product<Accumulator>(arguments)),
        alpha(arguments.splits > 1 ? one(Accumulator{})
              : has_product        ? scalar_of<Accumulator>(arguments, arguments.alpha)
                                   : Accumulator{}),
        beta(arguments.splits > 1 ? Accumulator{}
                                  : scalar_of<Accumulator>(arguments, arguments.beta)) {}

  DEVICE bool changes_nothing() const { return !has_product && equals(beta, 1); }

  bool has_product;
  Accumulator alpha;
  Accumulator beta;
};

/// Calls `write` with a number of the type that C holds.
template <class Input, class Accumulator, class Write>
DEVICE void with_type_of_c(const GemmArguments& arguments, Write write) {
  if constexpr (__is_same(Input, Half) || __is_same(Input, Bfloat16)) {
    if (arguments.c_storage != Storage::as_accumulator) return write(Input{});
  }
  write(Accumulator{});
}

template <class Stored, class Accumulator>
DEVICE void write_element(Stored& place, const Scaling<Accumulator>& scaling, Accumulator sum) {
  Stored before{};
  if (!equals(scaling.beta, 0)) before = place;
  store(place, scaling.alpha * sum + scaling.beta * to_accumulator<Accumulator>(before));
}

}  // namespace cublas_lazy::builtin
