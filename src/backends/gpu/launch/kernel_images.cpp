#include "src/backends/gpu/launch/kernel_images.hpp"

#include <cublas_v2.h>

#include "src/backends/gpu/launch/embedded_kernels.hpp"
#include "src/backends/gpu/launch/recency.hpp"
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

std::optional<std::string> unpacked_from(Span<EmbeddedKernel> kernels, std::string_view name) {
  for (const EmbeddedKernel& kernel : kernels) {
    if (kernel.name != name) continue;
    const size_t end = kernel.offset + kernel.size;
    const std::optional<std::string> bytes = unpack_xz(archive_of(kernel), end);
    if (bytes && bytes->size() == end) return bytes->substr(kernel.offset);
  }
  return std::nullopt;
}

}  // namespace

std::string embedded_ptx(std::string_view name) {
  const std::optional<std::string> coded = unpacked_from(embedded_kernels(), name);
  if (std::optional<std::string> ptx = coded ? with_numbered_names(*coded) : std::nullopt)
    return std::move(*ptx);
  reject(CUBLAS_STATUS_INTERNAL_ERROR, "a builtin kernel is missing or damaged", std::string(name));
}

std::optional<std::string> embedded_cubin(std::string_view specialised_name) {
  return unpacked_from(embedded_cubins(), specialised_name);
}

}  // namespace cublas_lazy::builtin
