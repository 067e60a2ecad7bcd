#pragma once

#include "src/core/driver_api.hpp"

namespace cublas_lazy::builtin {

/// Compiles PTX if need be, in the current context. A failure carries the driver's log.
driver::CUmodule load_module(const void* image, const char* what);

}  // namespace cublas_lazy::builtin
