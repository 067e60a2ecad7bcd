#include "src/blas/api/call.hpp"

#include <cstring>

#include "src/core/errors.hpp"

namespace cublas_lazy::blas {
namespace {

bool mode_permits_tf32(cublasMath_t mode) {
  constexpr int basic_modes = 3;
  const int basic = mode & basic_modes;
  return basic == CUBLAS_TF32_TENSOR_OP_MATH || basic == CUBLAS_TENSOR_OP_MATH;
}

}  // namespace

Scalar scalar_of(ScalarPointer pointer, bool is_on_device) {
  require(pointer.address != nullptr, CUBLAS_STATUS_INVALID_VALUE, "a scalar is null");
  Scalar scalar{is_on_device ? pointer.address : nullptr, {}, pointer.type, false};
  if (!is_on_device)
    std::memcpy(scalar.value, pointer.address, static_cast<size_t>(size_of(pointer.type)));
  return scalar;
}

Call::Call(const HandleState& handle, Type element_type)
    : type(element_type),
      queue{handle.stream, handle.workspace},
      has_device_scalars(handle.pointer_mode == CUBLAS_POINTER_MODE_DEVICE),
      allows_tf32(mode_permits_tf32(handle.math_mode)) {}

}  // namespace cublas_lazy::blas
