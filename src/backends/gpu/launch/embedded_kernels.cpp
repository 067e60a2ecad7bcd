#include "src/backends/gpu/launch/embedded_kernels.hpp"

#include <iterator>

namespace cublas_lazy::builtin {
namespace {

#include "embedded_kernels.inc"

}  // namespace

Span<EmbeddedKernel> embedded_kernels() { return {std::begin(kernels), std::end(kernels)}; }

Span<EmbeddedKernel> embedded_cubins() { return {std::begin(cubins), std::end(cubins)}; }

std::string_view embedded_piece(size_t index) { return {pieces[index], sizeof pieces[index] - 1}; }

}  // namespace cublas_lazy::builtin
