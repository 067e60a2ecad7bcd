// The compressed kernels. They call nothing of ours, so that all binaries of the wheel can share
// them.
#pragma once

#include <cstddef>
#include <string_view>

#include "loader/base/span.hpp"

namespace cublas_lazy::builtin {

/// Where its xz file lies among the pieces, and where it lies once that is unpacked.
struct EmbeddedKernel {
  std::string_view name;
  size_t first_piece;
  size_t archive_bytes;
  size_t offset;
  size_t size;
};

/// As PTX.
Span<EmbeddedKernel> embedded_kernels();

/// Some of them again, for Hopper alone. A name includes the specialisation.
Span<EmbeddedKernel> embedded_cubins();

std::string_view embedded_piece(size_t index);

}  // namespace cublas_lazy::builtin
