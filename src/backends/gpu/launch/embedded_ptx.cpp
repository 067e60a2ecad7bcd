#include "src/backends/gpu/launch/embedded_ptx.hpp"

#include <cublas_v2.h>

#include "src/backends/gpu/launch/embedded_kernels.hpp"
#include "src/backends/gpu/launch/xz.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::builtin {
namespace {

std::string archive_of(const EmbeddedKernel& kernel) {
  std::string archive;
  for (size_t piece = kernel.first_piece; archive.size() < kernel.archive_bytes; ++piece)
    archive += embedded_piece(piece);
  archive.resize(kernel.archive_bytes);
  return archive;
}

}  // namespace

std::string embedded_ptx(std::string_view name) {
  for (const EmbeddedKernel& kernel : embedded_kernels()) {
    if (kernel.name != name) continue;
    const size_t end = kernel.offset + kernel.size;
    const std::optional<std::string> text = unpack_xz(archive_of(kernel), end);
    if (text && text->size() == end) return text->substr(kernel.offset);
  }
  reject(CUBLAS_STATUS_INTERNAL_ERROR, "a builtin kernel is missing or damaged", std::string(name));
}

}  // namespace cublas_lazy::builtin
