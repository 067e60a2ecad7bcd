// What a routine knows beside its arguments. Each is written once, for every type and width of
// integer, and for the legacy API and Xt too.
#pragma once

#include "src/blas/api/data_types.hpp"
#include "src/blas/api/handle.hpp"

namespace cublas_lazy::blas {

/// A pointer to a scalar, which remembers its type.
struct ScalarPointer {
  template <class Value>
  ScalarPointer(const Value* value) : address(value), type(known_type(type_of<Value>)) {}
  ScalarPointer(const void* value, Type its_type) : address(value), type(its_type) {}

  const void* address;
  Type type;
};

Scalar scalar_of(ScalarPointer pointer, bool is_on_device);

struct Call {
  Call(const HandleState& handle, Type element_type);

  Call with_type(Type other) const {
    Call call = *this;
    call.type = other;
    return call;
  }

  /// Rejects a null pointer.
  Scalar scalar(ScalarPointer pointer) const { return scalar_of(pointer, has_device_scalars); }

  Type type;
  Queue queue;
  bool has_device_scalars;
  bool allows_tf32;
  std::optional<Tiling> tiling;  ///< Of an Xt call.
};

}  // namespace cublas_lazy::blas
