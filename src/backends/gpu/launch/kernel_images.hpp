// The kernels that the library carries, unpacked for the driver.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cublas_lazy::builtin {

/// The text of NAME.ptx in src/backends/gpu/generated.
std::string embedded_ptx(std::string_view name);

/// The machine code for Hopper, with programmatic dependent launch. Only common kernels have any.
std::optional<std::string> embedded_cubin(std::string_view specialised_name);

}  // namespace cublas_lazy::builtin
