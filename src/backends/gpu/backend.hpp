// The builtin backend's Backend, which gives the driver's errors cuBLAS's statuses.
#pragma once

#include <string>
#include <vector>

#include "loader/facts/facts.hpp"
#include "src/backends/gpu/launch/specialisation.hpp"

namespace cublas_lazy::builtin {

/// Makes the front end compute with our kernels.
void prepare(const Driver& driver);

/// Has the driver compile a kernel, which takes a context. Gives what its compiler said against
/// that, or nothing.
std::string try_compiler();

struct KernelToCompile {
  std::string_view name;
  Specialisation how;
};

/// All that a device of this tier may come to need, but for Lt's epilogues and fp8.
std::vector<KernelToCompile> kernels_of(Tier tier);

/// Has the driver compile one of those for a device. Gives what went wrong, or nothing.
std::string compile_ahead(const KernelToCompile& kernel, int device);

}  // namespace cublas_lazy::builtin
