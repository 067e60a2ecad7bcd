// The program's own kernels and variables, by their host addresses.
#pragma once

#include <cstddef>

#include "src/core/driver_api.hpp"

namespace cublas_lazy::builtin {

struct DeviceVariable {
  void* address;
  size_t size;
};

/// Both take the host address that nvcc registered, and answer for the current context. A kernel
/// may also be given by a handle from a library.
driver::CUfunction find_kernel(const void* host_function);
DeviceVariable find_variable(const void* host_address);

driver::CUkernel find_kernel_handle(const void* host_function);

/// For a copy. `with_host` is the one kind by which the host can take part.
char* part_of_variable(const void* symbol, size_t offset, size_t size, cudaMemcpyKind kind,
                       cudaMemcpyKind with_host);

}  // namespace cublas_lazy::builtin
