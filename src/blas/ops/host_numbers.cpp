#include "src/blas/ops/host_numbers.hpp"

#include <cstdint>
#include <limits>

#include "src/blas/ops/eight_bits.hpp"
#include "src/blas/ops/rotations.hpp"
#include "src/blas/ops/views.hpp"

namespace cublas_lazy::blas {
namespace {

template <class Real, Type type>
struct HostMemory {
  static Real load(const void* memory, int index) {
    return static_cast<Real>(load_real(memory, type, index));
  }
  static void store(void* memory, int index, Real value) { store_real(memory, type, index, value); }
};

template <class Real, Type type>
using HostRotationMaker = RotationMaker<Real, HostMemory<Real, type>>;

template <class Whole>
void store_whole_number(void* memory, Index index, double value) {
  using Limits = std::numeric_limits<Whole>;
  store_as<Whole>(memory, index, whole_within<double>(value, Limits::min(), Limits::max()));
}

}  // namespace

double load_real(const void* memory, Type type, Index index) {
  switch (type) {
    case Type::f64: return load_as<double>(memory, index);
    case Type::f16: return load_as<float, __half>(memory, index);
    case Type::bf16: return load_as<float, __nv_bfloat16>(memory, index);
    case Type::i32: return load_as<int32_t>(memory, index);
    case Type::i8: return load_as<double, int8_t>(memory, index);
    case Type::u8: return load_as<double, uint8_t>(memory, index);
    case Type::e4m3: return load_as<E4m3>(memory, index).value();
    case Type::e5m2: return load_as<E5m2>(memory, index).value();
    default: return load_as<float>(memory, index);
  }
}

void store_real(void* memory, Type type, Index index, double value) {
  switch (type) {
    case Type::f64: return store_as<double>(memory, index, value);
    case Type::f16: return store_as<__half>(memory, index, value);
    case Type::bf16: return store_as<__nv_bfloat16>(memory, index, value);
    case Type::i32: return store_whole_number<int32_t>(memory, index, value);
    case Type::i8: return store_whole_number<int8_t>(memory, index, value);
    case Type::u8: return store_whole_number<uint8_t>(memory, index, value);
    case Type::e4m3: return store_as<E4m3>(memory, index, E4m3::from(static_cast<float>(value)));
    case Type::e5m2: return store_as<E5m2>(memory, index, E5m2::from(static_cast<float>(value)));
    default: return store_as<float>(memory, index, value);
  }
}

template <class Number>
Number value_of(const Scalar& scalar) {
  const void* memory = scalar.on_device != nullptr ? scalar.on_device : scalar.value;
  const auto part = [&](int index) {
    return static_cast<RealOf<Number>>(load_real(memory, real_type_of(scalar.type), index));
  };
  if constexpr (Parts<Number>::count == 2) {
    if (is_complex(scalar.type)) return {part(0), scalar.is_conjugated ? -part(1) : part(1)};
  }
  return from_real<Number>(part(0));
}

template int32_t value_of(const Scalar&);
template float value_of(const Scalar&);
template double value_of(const Scalar&);
template Complex<float> value_of(const Scalar&);
template Complex<double> value_of(const Scalar&);

bool is_known_to_be(const Scalar& scalar, int whole) {
  return scalar.on_device == nullptr && equals(value_of<Complex<double>>(scalar), whole);
}

Scalar constant(Type type, int whole) {
  Scalar scalar{nullptr, {}, type, false};
  store_real(scalar.value, real_type_of(type), 0, whole);
  return scalar;
}

void make_rotation_on_host(const RotationSetup& setup) {
  switch (setup.part_type) {
    case Type::f64: return HostRotationMaker<double, Type::f64>::make(setup);
    case Type::f16: return HostRotationMaker<float, Type::f16>::make(setup);
    case Type::bf16: return HostRotationMaker<float, Type::bf16>::make(setup);
    default: return HostRotationMaker<float, Type::f32>::make(setup);
  }
}

}  // namespace cublas_lazy::blas
