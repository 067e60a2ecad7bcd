// How one piece of scratch memory is shared out.
#pragma once

#include <array>

#include "src/blas/ops/operands.hpp"

namespace cublas_lazy {

/// That of cudaMalloc, and of a caller's workspace.
constexpr Index scratch_alignment = 256;

inline Index rounded_up(Index number, Index unit) { return (number + unit - 1) / unit * unit; }

/// Where areas of so many bytes start, one after another, and where the last one ends.
template <size_t count>
std::array<Index, count + 1> offsets_of_areas(const std::array<Index, count>& bytes) {
  std::array<Index, count + 1> offsets{};
  for (size_t area = 0; area < count; ++area)
    offsets[area + 1] = offsets[area] + rounded_up(bytes[area], scratch_alignment);
  return offsets;
}

}  // namespace cublas_lazy
