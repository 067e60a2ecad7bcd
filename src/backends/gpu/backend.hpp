// The builtin backend's Backend, which gives the driver's errors cuBLAS's statuses.
#pragma once

#include <string>

#include "loader/facts/facts.hpp"

namespace cublas_lazy::builtin {

/// Makes the front end compute with our kernels.
void prepare(const Driver& driver);

/// Has the driver compile a kernel, which takes a context. Gives what its compiler said against
/// that, or nothing.
std::string try_compiler();

}  // namespace cublas_lazy::builtin
