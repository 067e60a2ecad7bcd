// Numbers of every type in memory that the host can read.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>
#include <type_traits>

#include "src/blas/ops/numbers.hpp"
#include "src/blas/ops/problems.hpp"

namespace cublas_lazy::blas {

/// By memcpy, since callers may pass operands at any alignment.
template <class Number, class Stored = Number>
Number load_as(const void* memory, Index index) {
  Stored value;
  std::memcpy(static_cast<void*>(&value),
              static_cast<const char*>(memory) + index * Index{sizeof value}, sizeof value);
  if constexpr (std::is_same_v<Stored, __half>) {
    return __half2float(value);
  } else if constexpr (std::is_same_v<Stored, __nv_bfloat16>) {
    return __bfloat162float(value);
  } else if constexpr (std::is_same_v<Stored, Complex<signed char>>) {
    return {static_cast<float>(value.real), static_cast<float>(value.imaginary)};
  } else {
    return static_cast<Number>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number.
  }
}

template <class Stored, class Number>
void store_as(void* memory, Index index, Number number) {
  Stored value;
  if constexpr (std::is_same_v<Stored, __half>) {
    value = __float2half_rn(static_cast<float>(number));
  } else if constexpr (std::is_same_v<Stored, __nv_bfloat16>) {
    value = __float2bfloat16_rn(static_cast<float>(number));
  } else {
    value = static_cast<Stored>(number);
  }
  std::memcpy(static_cast<char*>(memory) + index * Index{sizeof value}, &value, sizeof value);
}

/// For a real type that is known only at run time.
double load_real(const void* memory, Type type, Index index);
void store_real(void* memory, Type type, Index index, double value);

/// Only the cpu backend can read one that is on its device.
template <class Number>
Number value_of(const Scalar& scalar);

/// False for a scalar on the device.
bool is_known_to_be(const Scalar& scalar, int whole);

Scalar constant(Type type, int whole);

void make_rotation_on_host(const RotationSetup& setup);

}  // namespace cublas_lazy::blas
