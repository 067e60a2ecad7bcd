#include "src/backends/gpu/launch/embedded_ptx.hpp"

#include <cublas_v2.h>

#include "src/backends/gpu/launch/xz.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::builtin {
namespace {

/// Where a kernel's text lies once its archive is unpacked.
struct EmbeddedKernel {
  std::string_view name;
  size_t archive;
  size_t offset;
  size_t size;
};

#include "embedded_kernels.inc"

}  // namespace

std::string embedded_ptx(std::string_view name) {
  for (const EmbeddedKernel& kernel : kernels) {
    if (kernel.name != name) continue;
    const size_t end = kernel.offset + kernel.size;
    const std::optional<std::string> text = unpack_xz(archives[kernel.archive], end);
    if (text && text->size() == end) return text->substr(kernel.offset);
  }
  reject(CUBLAS_STATUS_INTERNAL_ERROR, "a builtin kernel is missing or damaged", std::string(name));
}

}  // namespace cublas_lazy::builtin
