// Arithmetic that the host and the kernels share.
#pragma once

#include "src/blas/ops/problems.hpp"

#ifdef __CUDA__
#define CUBLAS_LAZY_SHARED __attribute__((host, device, always_inline)) inline
#else
#define CUBLAS_LAZY_SHARED inline
#endif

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

template <class Real>
CUBLAS_LAZY_SHARED Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}

template <class Real>
CUBLAS_LAZY_SHARED Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

template <class Real>
CUBLAS_LAZY_SHARED Complex<Real> operator*(Real a, Complex<Real> b) {
  return {a * b.real, a * b.imaginary};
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

template <class Number>
CUBLAS_LAZY_SHARED Number value_of(const Scalar& scalar) {
  if (scalar.on_device != nullptr) return *static_cast<const Number*>(scalar.on_device);
  Number number;
  __builtin_memcpy(&number, scalar.value, sizeof number);
  return number;
}

template <class Number>
CUBLAS_LAZY_SHARED Number& place(const View& view, Index row, Index column = 0) {
  return static_cast<Number*>(view.data)[row * view.row_step + column * view.column_step];
}

template <class Number>
CUBLAS_LAZY_SHARED Number element(const View& view, Index row, Index column = 0) {
  return conjugated_if(view.is_conjugated, place<Number>(view, row, column));
}

}  // namespace cublas_lazy
