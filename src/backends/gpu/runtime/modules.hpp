// The program's own kernels and variables. A module is loaded into a context at its first use
// there.
#pragma once

#include <cstddef>

#include "src/core/driver_api.hpp"

namespace cublas_lazy::builtin {

struct DeviceVariable {
  void* address;
  size_t size;
};

/// Both take the host address that nvcc registered, and answer for the current context.
driver::CUfunction find_kernel(const void* host_function);
DeviceVariable find_variable(const void* host_address);

}  // namespace cublas_lazy::builtin
