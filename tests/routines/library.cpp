#include "tests/routines/library.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace cublas_lazy::test {

#define OF_THIS_LIBRARY(name) \
  (file_ != nullptr ? reinterpret_cast<decltype(&(name))>(dlsym(file_, #name)) : &(name))

Library::Library(void* file, cudaStream_t stream) : file_(file) {
  int device = 0;
  // Small tiles, so that modest matrices have several.
  constexpr int tile = 96;
  if (OF_THIS_LIBRARY(cublasCreate_v2)(&handle_) != CUBLAS_STATUS_SUCCESS ||
      OF_THIS_LIBRARY(cublasSetStream_v2)(handle_, stream) != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("a cuBLAS does not start");
  if (OF_THIS_LIBRARY(cublasXtCreate)(&xt_) != CUBLAS_STATUS_SUCCESS) return;
  OF_THIS_LIBRARY(cublasXtDeviceSelect)(xt_, 1, &device);
  OF_THIS_LIBRARY(cublasXtSetBlockDim)(xt_, tile);
}

void* Library::address_of(const Routine& routine) const {
  return file_ != nullptr ? dlsym(file_, routine.name.c_str()) : routine.ours;
}

int Library::call(const Routine& routine, const Case& values, std::vector<Word> arguments) const {
  if (routine.has("handle")) {
    arguments[0] = routine.is_xt() ? word_of(xt_) : word_of(handle_);
    const auto mode = static_cast<cublasPointerMode_t>(values.at("mode"));
    OF_THIS_LIBRARY(cublasSetPointerMode_v2)(handle_, mode);
  }
  if (file_ == nullptr) return routine.call(arguments.data());
  const int status = routine.invoke(address_of(routine), arguments.data());
  return routine.is_legacy ? reinterpret_cast<int (*)()>(dlsym(file_, "cublasGetError"))() : status;
}

void Library::set_math_mode(cublasMath_t mode) const {
  OF_THIS_LIBRARY(cublasSetMathMode)(handle_, mode);
}

void Library::set_workspace(void* memory, size_t bytes) const {
  OF_THIS_LIBRARY(cublasSetWorkspace_v2)(handle_, memory, bytes);
}

}  // namespace cublas_lazy::test
