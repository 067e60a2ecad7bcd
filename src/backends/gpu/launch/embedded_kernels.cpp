#include "src/backends/gpu/launch/embedded_kernels.hpp"

#include <iterator>

namespace cublas_lazy::builtin {
namespace {

#include "embedded_kernels.inc"

}  // namespace

EmbeddedKernels embedded_kernels() { return {std::begin(kernels), std::end(kernels)}; }

std::string_view embedded_piece(size_t index) { return {pieces[index], sizeof pieces[index] - 1}; }

}  // namespace cublas_lazy::builtin
