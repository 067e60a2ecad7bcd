// What a backend must do, once the front end has checked the arguments.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "src/frontend/gemm.hpp"

namespace cublas_lazy::frontend {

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
  /// Never called with an empty C.
  virtual void gemm(const Gemm& problem, cudaStream_t stream) const = 0;
  virtual void copy(const StridedCopy& copy, cudaStream_t stream, bool waits) const = 0;
  virtual void* allocate(size_t bytes) const = 0;
  virtual void release(void* memory) const = 0;

 protected:
  // Trivial, so that an engine outlives the program's static destructors.
  ~Engine() = default;
};

void use_engine(const Engine& engine);
const Engine& engine();

}  // namespace cublas_lazy::frontend
