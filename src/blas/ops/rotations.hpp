// rotg and rotmg, for the host and the kernels.
#pragma once

#include "src/blas/ops/numbers.hpp"
#include "src/blas/ops/problems.hpp"

namespace cublas_lazy {

/// `Memory` has `load(address, index)` and `store(address, index, value)` for real numbers.
template <class Real, class Memory>
class RotationMaker {
 public:
  CUBLAS_LAZY_SHARED static void make(const RotationSetup& setup) {
    const auto& at = setup.operands;
    if (setup.kind == RotationSetup::real) make_real(at[0], at[1], at[2], at[3]);
    if (setup.kind == RotationSetup::complex) make_complex(at[0], at[1], at[2], at[3]);
    if (setup.kind == RotationSetup::modified) make_modified(at[0], at[1], at[2], at[3], at[4]);
  }

 private:
  CUBLAS_LAZY_SHARED static void make_real(void* first, void* second, void* cosine, void* sine) {
    const Real a = Memory::load(first, 0);
    const Real b = Memory::load(second, 0);
    const bool a_is_larger = modulus(a) > modulus(b);
    const Real length = modulus(Complex<Real>{a, b});
    const Real r = (a_is_larger ? a : b) < 0 ? -length : length;
    const Real c = r == 0 ? 1 : a / r;
    const Real s = r == 0 ? 0 : b / r;
    // One number from which both can be had again.
    const Real z = r == 0 || a_is_larger ? s : c != 0 ? 1 / c : 1;
    Memory::store(first, 0, r);
    Memory::store(second, 0, z);
    Memory::store(cosine, 0, c);
    Memory::store(sine, 0, s);
  }

  CUBLAS_LAZY_SHARED static void make_complex(void* first, void* second, void* cosine, void* sine) {
    const Complex<Real> a{Memory::load(first, 0), Memory::load(first, 1)};
    const Complex<Real> b{Memory::load(second, 0), Memory::load(second, 1)};
    Real c = 0;
    Complex<Real> s{1, 0};
    Complex<Real> r = b;
    if (const Real size = modulus(a); size != 0) {
      const Real length = modulus(Complex<Real>{size, modulus(b)});
      const Complex<Real> phase{a.real / size, a.imaginary / size};
      c = size / length;
      s = phase * Complex<Real>{b.real / length, -b.imaginary / length};
      r = length * phase;
    }
    Memory::store(first, 0, r.real);
    Memory::store(first, 1, r.imaginary);
    Memory::store(cosine, 0, c);
    Memory::store(sine, 0, s.real);
    Memory::store(sine, 1, s.imaginary);
  }

  /// A row of H, and the weight that goes with it.
  struct Row {
    Real weight;
    Real left;
    Real right;
  };

  /// Keeps the weight between 2⁻²⁴ and 2²⁴, and gives the factor that the row took for that.
  CUBLAS_LAZY_SHARED static Real rescale(Row& row) {
    constexpr Real gamma = 4096;
    Real total = 1;
    while (row.weight != 0 && __builtin_isfinite(row.weight) != 0 &&
           (modulus(row.weight) <= 1 / (gamma * gamma) || modulus(row.weight) >= gamma * gamma)) {
      const Real factor = modulus(row.weight) < 1 ? 1 / gamma : gamma;
      row = {row.weight / (factor * factor), row.left * factor, row.right * factor};
      total *= factor;
    }
    return total;
  }

  CUBLAS_LAZY_SHARED static void make_modified(void* first_weight, void* second_weight, void* first,
                                               void* second, void* parameters) {
    const Real d1 = Memory::load(first_weight, 0);
    const Real d2 = Memory::load(second_weight, 0);
    const Real x = Memory::load(first, 0);
    const Real y = Memory::load(second, 0);
    if (d1 >= 0 && d2 * y == 0) return Memory::store(parameters, 0, -2);

    // Where no rotation exists, everything becomes 0.
    Real flag = -1;
    Real length = 0;
    Row top{};
    Row bottom{};
    if (d1 >= 0 && modulus(d1 * x * x) > modulus(d2 * y * y)) {
      const Real right = d2 * y / (d1 * x);
      const Real left = -y / x;
      if (const Real growth = 1 - right * left; growth > 0) {
        flag = 0;
        length = x * growth;
        top = {d1 / growth, 1, right};
        bottom = {d2 / growth, left, 1};
      }
    } else if (!(d1 < 0) && !(d2 * y * y < 0)) {
      const Real left = d1 * x / (d2 * y);
      const Real growth = 1 + left * (x / y);
      flag = 1;
      length = y * growth;
      top = {d2 / growth, left, 1};
      bottom = {d1 / growth, -1, x / y};
    }
    const Real top_factor = rescale(top);
    if (rescale(bottom) != 1 || top_factor != 1) flag = -1;

    Memory::store(first_weight, 0, top.weight);
    Memory::store(second_weight, 0, bottom.weight);
    Memory::store(first, 0, length * top_factor);
    Memory::store(parameters, 0, flag);
    if (flag != 0) Memory::store(parameters, 1, top.left);
    if (flag != 1) Memory::store(parameters, 2, bottom.left);
    if (flag != 1) Memory::store(parameters, 3, top.right);
    if (flag != 0) Memory::store(parameters, 4, bottom.right);
  }
};

}  // namespace cublas_lazy
