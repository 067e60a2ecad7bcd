#pragma once

#include <string>
#include <string_view>

namespace cublas_lazy::builtin {

/// The text of NAME.ptx in src/backends/gpu/generated, which the library carries compressed.
std::string embedded_ptx(std::string_view name);

}  // namespace cublas_lazy::builtin
