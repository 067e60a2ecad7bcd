// A cuBLAS to call routines in: the one that the program is linked with, or another beside it.
#pragma once

#include <cublasXt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "tests/routines/routines.hpp"

namespace cublas_lazy::test {

class Library {
 public:
  /// Takes what dlopen gave, or null for our own. Throws if it does not start.
  explicit Library(void* file = nullptr, cudaStream_t stream = nullptr);

  bool has(const Routine& routine) const { return address_of(routine) != nullptr; }

  /// Puts its own handle in the arguments, and gives the status.
  int call(const Routine& routine, const Case& values, std::vector<Word> arguments) const;

  void set_math_mode(cublasMath_t mode) const;
  void set_workspace(void* memory, size_t bytes) const;

 private:
  void* address_of(const Routine& routine) const;

  void* file_;
  cublasHandle_t handle_ = nullptr;
  cublasXtHandle_t xt_ = nullptr;
};

}  // namespace cublas_lazy::test
