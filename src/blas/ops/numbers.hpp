// Arithmetic that the host and the kernels share.
#pragma once

#include "src/blas/ops/operands.hpp"

namespace cublas_lazy {

/// Aligned only as its parts are, as Fortran's is.
template <class Real>
struct Complex {
  Real real;
  Real imaginary;
};

template <class Number>
struct Parts {
  using Real = Number;
  static constexpr int count = 1;
};

template <class Part>
struct Parts<Complex<Part>> {
  using Real = Part;
  static constexpr int count = 2;
};

template <class Number>
using RealOf = typename Parts<Number>::Real;

template <class Real>
CUBLAS_LAZY_SHARED Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}

template <class Real>
CUBLAS_LAZY_SHARED Complex<Real> operator-(Complex<Real> a) {
  return {-a.real, -a.imaginary};
}

template <class Real>
CUBLAS_LAZY_SHARED Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

template <class Real>
CUBLAS_LAZY_SHARED Complex<Real> operator*(Real a, Complex<Real> b) {
  return {a * b.real, a * b.imaginary};
}

/// sum + a * b, in an order that makes every step a fused multiply-add.
template <class Real>
CUBLAS_LAZY_SHARED Real plus_product(Real sum, Real a, Real b) {
  return sum + a * b;
}

template <class Real>
CUBLAS_LAZY_SHARED Complex<Real> plus_product(Complex<Real> sum, Complex<Real> a, Complex<Real> b) {
  return {sum.real + a.real * b.real - a.imaginary * b.imaginary,
          sum.imaginary + a.real * b.imaginary + a.imaginary * b.real};
}

template <class Number>
CUBLAS_LAZY_SHARED Number from_real(RealOf<Number> real) {
  if constexpr (Parts<Number>::count == 2) {
    return {real, 0};
  } else {
    return real;
  }
}

template <class Real>
CUBLAS_LAZY_SHARED Real real_part(Real number) {
  return number;
}

template <class Real>
CUBLAS_LAZY_SHARED Real real_part(Complex<Real> number) {
  return number.real;
}

template <class Real>
CUBLAS_LAZY_SHARED Real imaginary_part(Real /*number*/) {
  return 0;
}

template <class Real>
CUBLAS_LAZY_SHARED Real imaginary_part(Complex<Real> number) {
  return number.imaginary;
}

template <class Number>
CUBLAS_LAZY_SHARED bool equals(Number number, int whole) {
  return number == static_cast<Number>(whole);
}

template <class Real>
CUBLAS_LAZY_SHARED bool equals(Complex<Real> number, int whole) {
  return equals(number.real, whole) && equals(number.imaginary, 0);
}

template <class Number>
CUBLAS_LAZY_SHARED Number conjugated_if(bool /*is_wanted*/, Number number) {
  return number;
}

template <class Real>
CUBLAS_LAZY_SHARED Complex<Real> conjugated_if(bool is_wanted, Complex<Real> number) {
  return {number.real, is_wanted ? -number.imaginary : number.imaginary};
}

CUBLAS_LAZY_SHARED float square_root(float number) { return __builtin_sqrtf(number); }
CUBLAS_LAZY_SHARED double square_root(double number) { return __builtin_sqrt(number); }

CUBLAS_LAZY_SHARED float modulus(float number) { return __builtin_fabsf(number); }
CUBLAS_LAZY_SHARED double modulus(double number) { return __builtin_fabs(number); }

/// What BLAS takes for the size of a complex number.
template <class Number>
CUBLAS_LAZY_SHARED RealOf<Number> sum_of_parts(Number number) {
  const RealOf<Number> real = modulus(real_part(number));
  return Parts<Number>::count == 2 ? real + modulus(imaginary_part(number)) : real;
}

/// Powers of 2 that bring numbers of about some size to where their squares are safe, and back.
template <class Real>
struct Rescaling {
  CUBLAS_LAZY_SHARED explicit Rescaling(Real size)
      : there(size > bound       ? 1 / leap
              : size < 1 / bound ? leap
                                 : 1),
        back(size > bound       ? leap
             : size < 1 / bound ? 1 / leap
                                : 1) {}

  static constexpr auto bound = static_cast<Real>(sizeof(Real) == 4 ? 0x1p40 : 0x1p400);
  static constexpr auto leap = static_cast<Real>(sizeof(Real) == 4 ? 0x1p88 : 0x1p700);

  Real there;
  Real back;
};

template <class Real>
CUBLAS_LAZY_SHARED Real squared_modulus(Real number) {
  return number * number;
}

template <class Real>
CUBLAS_LAZY_SHARED Real squared_modulus(Complex<Real> number) {
  return number.real * number.real + number.imaginary * number.imaginary;
}

template <class Real>
CUBLAS_LAZY_SHARED Real modulus(Complex<Real> number) {
  const Rescaling<Real> rescaling(sum_of_parts(number));
  return square_root(squared_modulus(rescaling.there * number)) * rescaling.back;
}

template <class Real>
CUBLAS_LAZY_SHARED Real quotient(Real a, Real b) {
  return a / b;
}

template <class Real>
CUBLAS_LAZY_SHARED Complex<Real> quotient(Complex<Real> a, Complex<Real> b) {
  const Real scale = Rescaling<Real>(sum_of_parts(b)).there;
  const Complex<Real> divisor = scale * b;
  return (scale * a) * (1 / squared_modulus(divisor) * conjugated_if(true, divisor));
}

template <class Number>
CUBLAS_LAZY_SHARED Number reciprocal(Number number) {
  return quotient(from_real<Number>(1), number);
}

}  // namespace cublas_lazy
