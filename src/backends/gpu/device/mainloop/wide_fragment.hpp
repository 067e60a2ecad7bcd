// The operands of mma in real and complex f64, and the instructions that multiply them.
#pragma once

#include "src/backends/gpu/device/common/elements.hpp"
#include "src/backends/gpu/device/ptx/mma.hpp"

namespace cublas_lazy::builtin {

/// A thread's share of 16 lines, in which the two halves of the lines alternate.
template <class Input, int count>
struct WideFragment {
  Input at[count];
};

/// Which lines and ks the lanes of mma take. In this order their reads of shared memory have no
/// bank conflict whichever way an operand lies, be it swizzled by TMA or padded by 16 bytes.
template <class Input>
struct WideOrder {
  static constexpr bool is_complex = sizeof(Input) == 16;

  /// `group` is a lane's number divided by 4.
  DEVICE static constexpr int line_of(int group) {
    return is_complex ? group % 2 * 4 + group / 2 : group % 2 + group / 2 % 2 * 4 + group / 4 * 2;
  }
  DEVICE static constexpr int k_of_lane(int in_group) {
    return is_complex ? in_group : in_group % 2 + in_group / 2 * 4;
  }
  /// A step takes 4 ks.
  DEVICE static constexpr int k_of_step(int step) {
    return is_complex ? step * 4 : step % 2 * 2 + step / 2 * 8;
  }
};

/// Each of these adds to 16 rows by 8 columns of C.
DEVICE void multiply(double (&c)[4], const WideFragment<double, 2>& a,
                     const WideFragment<double, 2>& b, Index half) {
  ptx::mma_m16n8k4_f64(c[0], c[1], c[2], c[3], a.at[0], a.at[1], b.at[half]);
}

#if CAPABILITY >= 90
DEVICE void multiply(double (&c)[4], const WideFragment<double, 4>& a,
                     const WideFragment<double, 4>& b, Index half) {
  ptx::mma_m16n8k8_f64(c, a.at, b.at[half], b.at[2 + half]);
}
#endif

/// As four real products.
template <int count>
DEVICE void multiply(Complex<double> (&c)[4], const WideFragment<Complex<double>, count>& a,
                     const WideFragment<Complex<double>, count>& b, Index half) {
  using Part = double Complex<double>::*;
  constexpr Part real = &Complex<double>::real;
  constexpr Part imaginary = &Complex<double>::imaginary;
  const auto add = [&](Part of_c, Part of_a, Part of_b) {
    WideFragment<double, count> parts_of_a;
    WideFragment<double, count> parts_of_b;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      parts_of_a.at[i] = a.at[i].*of_a;
      parts_of_b.at[i] = negated_if(of_a == imaginary && of_b == imaginary, b.at[i].*of_b);
    }
    double parts[4] = {c[0].*of_c, c[1].*of_c, c[2].*of_c, c[3].*of_c};
    multiply(parts, parts_of_a, parts_of_b, half);
#pragma unroll
    for (int i = 0; i < 4; ++i) c[i].*of_c = parts[i];
  };
  add(real, real, real);
  add(imaginary, real, imaginary);
  add(real, imaginary, imaginary);
  add(imaginary, imaginary, real);
}

}  // namespace cublas_lazy::builtin
