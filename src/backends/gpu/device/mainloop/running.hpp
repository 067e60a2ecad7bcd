// What a mainloop keeps for an element of C, and how that becomes its accumulator.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"

namespace cublas_lazy::builtin {

template <class Input, class Accumulator>
struct Running {
  using Sum = Accumulator;
  DEVICE static Accumulator total_of(Sum sum, const GemmArguments& /*product*/) { return sum; }
};

/// The planner keeps k so short that these sums are exact.
template <>
struct Running<signed char, float> {
  using Sum = unsigned;
  DEVICE static float total_of(Sum sum, const GemmArguments& /*product*/) {
    return static_cast<float>(static_cast<int>(sum));
  }
};

template <>
struct Running<Complex<signed char>, Complex<float>> {
  using Part = Running<signed char, float>;
  using Sum = Complex<Part::Sum>;
  DEVICE static Complex<float> total_of(Sum sum, const GemmArguments& product) {
    return {Part::total_of(sum.real, product), Part::total_of(sum.imaginary, product)};
  }
};

/// wide_fragment.hpp has its own for complex f64.
template <class Input, class Accumulator>
struct RunningInMma : Running<Input, Accumulator> {};

}  // namespace cublas_lazy::builtin
