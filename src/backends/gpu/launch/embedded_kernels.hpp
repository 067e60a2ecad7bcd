// The compressed PTX. It uses nothing else of ours, so that all binaries of the wheel can share it.
#pragma once

#include <cstddef>
#include <string_view>

namespace cublas_lazy::builtin {

/// Where its xz file lies among the pieces, and where its text lies once that is unpacked.
struct EmbeddedKernel {
  std::string_view name;
  size_t first_piece;
  size_t archive_bytes;
  size_t offset;
  size_t size;
};

struct EmbeddedKernels {
  const EmbeddedKernel* first;
  const EmbeddedKernel* last;

  const EmbeddedKernel* begin() const { return first; }
  const EmbeddedKernel* end() const { return last; }
};

EmbeddedKernels embedded_kernels();

std::string_view embedded_piece(size_t index);

}  // namespace cublas_lazy::builtin
