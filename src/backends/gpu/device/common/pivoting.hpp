// The search for a pivot.
#pragma once

#include "src/backends/gpu/device/common/lanes.hpp"

namespace cublas_lazy::builtin {

template <class Real>
struct PivotCandidate {
  /// Loses to any row that may be chosen.
  static constexpr Real no_weight = -2;

  /// Of equal ones the upper wins, as in LAPACK.
  DEVICE bool loses_to(const PivotCandidate& other) const {
    const bool is_upper = other.row < row;
    const bool is_heavier = other.weight > weight;
    const bool is_as_heavy = other.weight >= weight;
    return is_upper ? is_as_heavy : is_heavier;
  }

  template <int width>
  DEVICE PivotCandidate best_across() const {
    PivotCandidate best = *this;
#pragma unroll
    for (int bits = width / 2; bits > 0; bits /= 2) {
      const PivotCandidate other{shuffle_xor(best.weight, bits), shuffle_xor(best.row, bits)};
      if (best.loses_to(other)) best = other;
    }
    return best;
  }

  Real weight;
  int row;
};

}  // namespace cublas_lazy::builtin
