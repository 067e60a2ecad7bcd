// What fallbacks need of a handle. They call through our own slots, so that whatever serves a
// function there, natively or not, also serves them.
#pragma once

#include <cstddef>

#include "src/bridge/native.hpp"
#include "src/core/signatures.hpp"

namespace cublas_lazy::bridge {

template <class Signature, class... Arguments>
auto through(const Slot<Signature>& slot, Arguments... arguments) {
  return slot.target()(arguments...);
}

/// Ends the call with the status of a step that failed.
void check(cublasStatus_t status);

/// Both reject a handle that is not valid.
bool has_device_scalars(cublasHandle_t handle);
cudaStream_t stream_of(cublasHandle_t handle);

inline void require_handle(cublasHandle_t handle) { has_device_scalars(handle); }

/// Waits for the handle's stream, which a graph capture does not allow.
void read_from_device(cublasHandle_t handle, void* host, const void* device, size_t size);

/// Puts a handle in host pointer mode while it lives, for a call that is made of several.
class HostScalars {
 public:
  explicit HostScalars(cublasHandle_t handle);
  ~HostScalars();
  HostScalars(const HostScalars&) = delete;
  HostScalars& operator=(const HostScalars&) = delete;

  /// Both take a scalar where the caller keeps it.
  void read(void* host, const void* scalar, size_t size) const;
  void write(void* scalar, const void* host, size_t size) const;

 private:
  cublasHandle_t handle_;
  bool was_on_device_;
};

inline bool is_operation(cublasOperation_t operation) {
  return operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C;
}

/// 0 for a type whose elements are not whole bytes, or that we do not know.
size_t element_size(cudaDataType type);
bool is_complex(cudaDataType type);

/// The type of a GEMM's alpha and beta.
cudaDataType scalar_type(cublasComputeType_t compute, cudaDataType result);

}  // namespace cublas_lazy::bridge
