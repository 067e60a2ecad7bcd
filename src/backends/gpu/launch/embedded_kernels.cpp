#include "src/backends/gpu/launch/embedded_kernels.hpp"

namespace cublas_lazy::builtin {
namespace {

#include "embedded_kernels.inc"

}  // namespace

const EmbeddedKernel* find_embedded_kernel(std::string_view name) {
  for (const EmbeddedKernel& kernel : kernels) {
    if (kernel.name == name) return &kernel;
  }
  return nullptr;
}

std::string_view embedded_piece(size_t index) { return {pieces[index], sizeof pieces[index] - 1}; }

}  // namespace cublas_lazy::builtin
