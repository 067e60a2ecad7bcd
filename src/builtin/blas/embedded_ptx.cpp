#include "src/builtin/blas/embedded_ptx.hpp"

#include <cublas_v2.h>

#include "src/builtin/blas/xz.hpp"
#include "src/errors.hpp"

namespace cublas_lazy::builtin {
namespace {

struct Compressed {
  std::string_view name;
  std::string_view bytes;
};

constexpr Compressed files[] = {
#include "embedded_kernels.inc"
};

}  // namespace

std::string embedded_ptx(std::string_view name) {
  for (const Compressed& file : files) {
    if (file.name != name) continue;
    if (std::optional<std::string> text = unpack_xz(file.bytes)) return std::move(*text);
  }
  reject(CUBLAS_STATUS_INTERNAL_ERROR, "a builtin kernel is missing or damaged", std::string(name));
}

}  // namespace cublas_lazy::builtin
