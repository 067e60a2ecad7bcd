// What a backend must do, once the front end has checked the arguments.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "src/blas/ops/gemm.hpp"
#include "src/blas/ops/handle_state.hpp"
#include "src/blas/ops/problems.hpp"

namespace cublas_lazy::blas {

/// `count` runs of `width` bytes.
struct StridedCopy {
  void* to;
  size_t to_pitch;
  const void* from;
  size_t from_pitch;
  size_t width;
  size_t count;
  cudaMemcpyKind kind;
};

/// Failures are thrown as a CallError with a cuBLAS status.
class Engine {
 public:
  virtual bool is_on_host() const = 0;

  /// Gets ready for a new handle, and gives its `context`.
  virtual uint64_t open_handle() const = 0;
  /// Waits for the device, and lets go of what the handle had.
  virtual void close_handle(uint64_t context) const = 0;

  /// None of these is called with an empty output.
  virtual void combine(const Combination& problem, cudaDataType type,
                       cudaStream_t stream) const = 0;
  virtual void gemv(const Gemv& problem, cudaDataType type, cudaStream_t stream) const = 0;
  virtual void gemm(const Gemm& problem, const HandleState& state) const = 0;

  /// Waits for the result unless the handle keeps its scalars on the device.
  virtual void reduce(const Reduction& problem, cudaDataType type,
                      const HandleState& state) const = 0;

  virtual void copy(const StridedCopy& copy, cudaStream_t stream, bool is_synchronous) const = 0;
  virtual void* allocate(size_t bytes) const = 0;
  virtual void release(void* memory) const = 0;

 protected:
  // Trivial, so that an engine outlives the program's static destructors.
  ~Engine() = default;
};

void use_engine(const Engine& engine);
const Engine& engine();

}  // namespace cublas_lazy::blas
