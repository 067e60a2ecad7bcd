// What a launch has to fit. Plain data, so that planning needs no GPU.
#pragma once

#include "loader/catalog/tiers.hpp"
#include "src/blas/ops/operands.hpp"

namespace cublas_lazy::builtin {

struct DeviceFacts {
  Tier tier;
  int multiprocessors;
  int shared_bytes;     ///< The most that a block can have.
  Index scratch_bytes;  ///< How much memory a call may borrow.
};

constexpr Index most_in_grid_y_or_z = 65535;

inline Index blocks_for(Index items, Index in_a_block) { return (items - 1) / in_a_block + 1; }

}  // namespace cublas_lazy::builtin
