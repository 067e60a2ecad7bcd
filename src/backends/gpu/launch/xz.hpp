// Reads xz. Linking liblzma would give every program a dependency, or a second copy beside its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cublas_lazy::builtin {

/// The first block of a file whose one filter is LZMA2, or the start of it. None if it is malformed
/// or cut short; the checksums are not read.
std::optional<std::string> unpack_xz(std::string_view file, size_t most_bytes = SIZE_MAX);

}  // namespace cublas_lazy::builtin
