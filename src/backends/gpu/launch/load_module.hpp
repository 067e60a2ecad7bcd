#pragma once

#include <chrono>
#include <string>

#include "src/core/driver_api.hpp"

namespace cublas_lazy::builtin {

/// Compiles PTX if need be, in the current context. A failure carries the driver's log.
driver::CUmodule load_module(const void* image, const char* what);

/// The same for PTX alone, but from the driver of CUDA 12 other threads can go on meanwhile.
driver::CUmodule compile_module(const std::string& ptx, const char* what);

/// How long a thread waits for a module that another is loading.
constexpr std::chrono::seconds patience_for_compiling{20};

}  // namespace cublas_lazy::builtin
