#include "src/bridge/blas/handle_state.hpp"

#include <cstring>

#include "src/blas/api/gemm.hpp"
#include "src/bridge/bridge.hpp"

namespace cublas_lazy::bridge {
namespace {

void refuse_capture(cudaStream_t stream) {
  if (is_capturing(stream)) {
    unsupported(Component::cublas, "its fallback has to wait for the GPU, which a capture forbids");
  }
}

}  // namespace

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    reject(status, "a call that it is built from failed", status_name(status));
  }
}

bool has_device_scalars(cublasHandle_t handle) {
  cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
  const cublasStatus_t status = through(slot_cublasGetPointerMode_v2, handle, &mode);
  require(status == CUBLAS_STATUS_SUCCESS, status, "the handle is not valid");
  return mode == CUBLAS_POINTER_MODE_DEVICE;
}

cudaStream_t stream_of(cublasHandle_t handle) {
  cudaStream_t stream = nullptr;
  const cublasStatus_t status = through(slot_cublasGetStream_v2, handle, &stream);
  require(status == CUBLAS_STATUS_SUCCESS, status, "the handle is not valid");
  return stream;
}

void read_from_device(cublasHandle_t handle, void* host, const void* device, size_t size) {
  cudaStream_t stream = stream_of(handle);
  refuse_capture(stream);
  if (driver_library() == nullptr) {
    std::memcpy(host, device, size);
    return;
  }
  require(driver::cuMemcpyAsync(host, device, size, stream) == 0 &&
              driver::cuStreamSynchronize(stream) == 0,
          CUBLAS_STATUS_MAPPING_ERROR, "device memory could not be read");
}

HostScalars::HostScalars(cublasHandle_t handle)
    : handle_(handle), was_on_device_(has_device_scalars(handle)) {
  if (!was_on_device_) return;
  refuse_capture(stream_of(handle));
  check(through(slot_cublasSetPointerMode_v2, handle, CUBLAS_POINTER_MODE_HOST));
}

HostScalars::~HostScalars() {
  if (was_on_device_) through(slot_cublasSetPointerMode_v2, handle_, CUBLAS_POINTER_MODE_DEVICE);
}

void HostScalars::read(void* host, const void* scalar, size_t size) const {
  if (was_on_device_) return read_from_device(handle_, host, scalar, size);
  std::memcpy(host, scalar, size);
}

void HostScalars::write(void* scalar, const void* host, size_t size) const {
  if (!was_on_device_ || driver_library() == nullptr) {
    std::memcpy(scalar, host, size);
    return;
  }
  cudaStream_t stream = stream_of(handle_);
  require(driver::cuMemcpyAsync(scalar, host, size, stream) == 0 &&
              driver::cuStreamSynchronize(stream) == 0,
          CUBLAS_STATUS_MAPPING_ERROR, "device memory could not be written");
}

size_t element_size(cudaDataType type) {
  switch (type) {
    case CUDA_R_8I:
    case CUDA_R_8U: return 1;
    case CUDA_C_8I:
    case CUDA_C_8U:
    case CUDA_R_16F:
    case CUDA_R_16BF: return 2;
    case CUDA_C_16F:
    case CUDA_C_16BF:
    case CUDA_R_32I:
    case CUDA_R_32U:
    case CUDA_R_32F: return 4;
    case CUDA_C_32I:
    case CUDA_C_32U:
    case CUDA_C_32F:
    case CUDA_R_64F: return 8;
    case CUDA_C_64F: return 16;
    default: return 0;
  }
}

bool is_complex(cudaDataType type) {
  return type == CUDA_C_32F || type == CUDA_C_64F || type == CUDA_C_16F || type == CUDA_C_16BF;
}

cudaDataType scalar_type(cublasComputeType_t compute, cudaDataType result) {
  constexpr int emulated_64f = 79;
  const auto number = static_cast<int>(blas::as_compute_type(compute));
  if (number < CUBLAS_COMPUTE_16F) return static_cast<cudaDataType>(number);
  switch (number) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return is_complex(result) ? CUDA_C_16F : CUDA_R_16F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case emulated_64f: return is_complex(result) ? CUDA_C_64F : CUDA_R_64F;
    default: break;
  }
  require(number < emulated_64f && number >= CUBLAS_COMPUTE_32F, CUBLAS_STATUS_NOT_SUPPORTED,
          "the compute type is not known");
  return is_complex(result) ? CUDA_C_32F : CUDA_R_32F;
}

}  // namespace cublas_lazy::bridge
