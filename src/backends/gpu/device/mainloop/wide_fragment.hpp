// The operands of mma in real and complex f64, and the instructions that multiply them.
#pragma once

#include "src/backends/gpu/device/common/elements.hpp"
#include "src/backends/gpu/device/mainloop/running.hpp"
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

/// The four real products of complex numbers are summed apart. Registers then serve as they were
/// loaded, and every other instruction would hold the tensor cores up.
struct ComplexSums {
  Complex<double> by_real;  ///< Of A's numbers times the real parts of B's.
  Complex<double> by_imaginary;
};

template <int count>
DEVICE void multiply(ComplexSums (&c)[4], const WideFragment<Complex<double>, count>& a,
                     const WideFragment<Complex<double>, count>& b, Index half) {
#pragma unroll
  for (Index i = 0; i < count; ++i) {
    const auto add = [&](Complex<double>& first, Complex<double>& second, double of_b) {
      ptx::mma_m16n8k4_f64(first.real, second.real, first.imaginary, second.imaginary, a.at[i].real,
                           a.at[i].imaginary, of_b);
    };
    ComplexSums* row = &c[i % 2 * 2];
    add(row[0].by_real, row[1].by_real, b.at[i / 2 * 2 + half].real);
    add(row[0].by_imaginary, row[1].by_imaginary, b.at[i / 2 * 2 + half].imaginary);
  }
}

template <>
struct RunningInMma<Complex<double>, Complex<double>> {
  using Sum = ComplexSums;
  DEVICE static Complex<double> total_of(Sum sum, const GemmArguments& product) {
    const auto [real, imaginary] = conjugated_if(product.a.is_conjugated, sum.by_imaginary);
    const Complex<double> turned{-imaginary, real};
    return conjugated_if(product.a.is_conjugated, sum.by_real) +
           (product.b.is_conjugated ? -turned : turned);
  }
};

}  // namespace cublas_lazy::builtin
