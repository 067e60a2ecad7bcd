// Force-included under MSVC, which lacks the GNU builtins that the sources use. The kernels share
// some of those sources, and have no standard library to use in their place.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace cublas_lazy::gnu_builtins {

/// A whole number of any type, with nothing lost.
struct Exact {
  bool is_negative;
  uint64_t magnitude;
};

template <class Integer>
constexpr Exact exact(Integer number) {
  const auto bits = static_cast<uint64_t>(number);
  const bool is_negative = std::is_signed_v<Integer> && static_cast<int64_t>(bits) < 0;
  return {is_negative, is_negative ? 0 - bits : bits};
}

/// Stores the low bits, and says whether that lost any.
template <class Result>
constexpr bool store(Exact number, Result* result) {
  using Limits = std::numeric_limits<Result>;
  *result = static_cast<Result>(number.is_negative ? 0 - number.magnitude : number.magnitude);
  return number.magnitude > exact(number.is_negative ? Limits::min() : Limits::max()).magnitude;
}

template <class Left, class Right, class Result>
constexpr bool mul_overflow(Left left, Right right, Result* result) {
  const Exact a = exact(left);
  const Exact b = exact(right);
  const bool is_cut = store({a.is_negative != b.is_negative, a.magnitude * b.magnitude}, result);
  return is_cut || (a.magnitude != 0 && b.magnitude > UINT64_MAX / a.magnitude);
}

template <class Left, class Right, class Result>
constexpr bool add_overflow(Left left, Right right, Result* result) {
  const Exact a = exact(left);
  const Exact b = exact(right);
  if (a.is_negative == b.is_negative) {
    const uint64_t sum = a.magnitude + b.magnitude;
    return store({a.is_negative, sum}, result) || sum < a.magnitude;
  }
  return a.magnitude > b.magnitude ? store({a.is_negative, a.magnitude - b.magnitude}, result)
                                   : store({b.is_negative, b.magnitude - a.magnitude}, result);
}

}  // namespace cublas_lazy::gnu_builtins

#if defined(_MSC_VER) && !defined(__clang__)
#define __builtin_add_overflow cublas_lazy::gnu_builtins::add_overflow
#define __builtin_mul_overflow cublas_lazy::gnu_builtins::mul_overflow
#define __builtin_fabs std::fabs
#define __builtin_isnan std::isnan
#define __builtin_memcpy std::memcpy
#define __builtin_sqrt std::sqrt
// Ours only ever concern speed or ELF's visibility.
#define __attribute__(attributes)
#endif
