// The program's own device code. A module is loaded into a context at its first use there.
#pragma once

#include "src/backends/gpu/launch/context.hpp"
#include "src/fatbin/registry.hpp"

namespace cublas_lazy::builtin {

driver::CUmodule module_of(const fatbin::Image& image, const Generation& generation);

/// Null if the driver has no libraries.
driver::CUlibrary library_of(const fatbin::Image& image, const Generation& generation);

driver::CUfunction kernel_of(const fatbin::Symbol& symbol, const void* host_function,
                             const Generation& generation);

/// Null for a kernel that the program did not register, such as a library's.
const void* host_function_of(driver::CUfunction function);

}  // namespace cublas_lazy::builtin
