// A tile's range of k, where A is triangular or symmetric. A symmetric A is the sum of its stored
// triangle and of that one's mirror image, which is the same memory in the other layout.
#pragma once

#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

template <class Config>
DEVICE bool has_structured_a() {
  return Config::is_f64 && specialisation().has_structured_a;
}

/// The slices in which the tile's rows meet one triangle: those on the diagonal, or the others.
struct Segment {
  Tile tile;
  bool is_mirror;
  bool is_lower;
  bool is_on_diagonal;
};

/// The mirror image comes first, and each triangle ends with its diagonal.
template <class Config, class Visit>
DEVICE void for_each_segment(const Structure& structure, const Tile& tile, Visit visit) {
  const auto row = static_cast<int>(tile.row);
  const auto first = static_cast<int>(tile.first_k);
  const int end = first + static_cast<int>(tile.depth);
#pragma unroll 1
  for (int turn = structure.symmetry != Symmetry::none ? 0 : 2; turn < 4; ++turn) {
    const bool is_mirror = turn < 2;
    const bool is_lower = structure.is_lower != is_mirror;
    const bool is_on_diagonal = turn % 2 == 1;
    const int below = row + Config::tile_m;
    const int from = maximum(first, is_on_diagonal ? row : is_lower ? 0 : below);
    Tile part = tile;
    part.first_k = from;
    part.depth = minimum(end, is_on_diagonal ? below : is_lower ? row : end) - from;
    visit(Segment{part, is_mirror, is_lower, is_on_diagonal});
  }
}

/// What the elements of a segment on the diagonal stand for.
template <class Number>
class DiagonalMask {
  using Real = RealOf<Number>;

 public:
  DEVICE DiagonalMask(const Structure& structure, const Segment& segment)
      : direction_(segment.is_lower ? 1 : -1),
        real_end_(segment.is_mirror || structure.diagonal == Diagonal::unit ? 0 : 1),
        imaginary_end_(segment.is_mirror || structure.diagonal != Diagonal::stored ? 0 : 1),
        for_diagonal_(segment.is_mirror ? 0 : 1) {}

  DEVICE Number meant_by(Number stored, int right_of_diagonal) const {
    const int outside = direction_ * right_of_diagonal;
    const Real otherwise = outside == 0 ? for_diagonal_ : 0;
    auto meant = from_real<Number>(outside < real_end_ ? real_part(stored) : otherwise);
    if constexpr (Parts<Number>::count == 2)
      meant.imaginary = outside < imaginary_end_ ? stored.imaginary : 0;
    return meant;
  }

 private:
  int direction_;
  int real_end_;
  int imaginary_end_;
  Real for_diagonal_;  ///< Where what is stored there does not count.
};

}  // namespace cublas_lazy::builtin
