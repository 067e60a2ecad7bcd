// Level 3 on matrices that lie anywhere. The device holds three tiles at a time, so they may be
// larger than its memory.
#pragma once

#include "src/blas/ops/problems.hpp"

namespace cublas_lazy::blas {

struct Tiling {
  int device;
  Index side;
};

/// Both return when the result is there. If a is triangular, b may be c.
void multiply_by_tiles(const Product& problem, const Tiling& tiling);
void solve_by_tiles(const Solve& problem, const Tiling& tiling);

}  // namespace cublas_lazy::blas
