// The builtin backend's Backend, which gives the driver's errors cuBLAS's statuses.
#pragma once

#include <string>
#include <vector>

#include "loader/facts/facts.hpp"

namespace cublas_lazy::builtin {

/// Makes the front end compute with our kernels.
void prepare(const Driver& driver);

/// Has the driver compile a kernel, which takes a context. Gives what its compiler said against
/// that, or nothing.
std::string try_compiler();

/// The names of all that a device of this tier may come to need.
std::vector<std::string_view> kernels_of(Tier tier);

/// Has the driver compile one of those for a device. Gives what went wrong, or nothing.
std::string compile_ahead(std::string_view kernel, int device);

}  // namespace cublas_lazy::builtin
