// What a launch has to fit. Plain data, so that planning needs no GPU.
#pragma once

#include "loader/catalog/tiers.hpp"
#include "src/blas/ops/operands.hpp"

namespace cublas_lazy::builtin {

/// At their peaks. All but the first two count multiply-adds in a cycle of one multiprocessor.
struct Rates {
  int megahertz;
  int memory_bytes_per_ns;
  int f32;
  int f64;
  int tensor_f16;  ///< With sums in f32. TF32 has half of it, and 8-bit numbers twice.
  int tensor_f64;
};

/// What a driver tells of a card; 0 where it does not.
struct CardAttributes {
  Version capability;
  int kilohertz;
  int memory_kilohertz;
  int memory_bus_bits;
  int f32_to_f64_ratio;
};

Rates rates_of(const CardAttributes& card);

struct DeviceFacts {
  Tier tier;
  int multiprocessors;
  int shared_bytes;     ///< The most that a block can have.
  Index scratch_bytes;  ///< How much memory a call may borrow.
  Index cache_bytes;
  Rates rates;

  /// Where so many blocks share a multiprocessor. The driver keeps 1 KB for each.
  int shared_bytes_for_each_of(int blocks) const { return (shared_bytes + 1024) / blocks - 1024; }
};

constexpr Index most_in_grid_y_or_z = 65535;

inline Index blocks_for(Index items, Index in_a_block) { return (items - 1) / in_a_block + 1; }

}  // namespace cublas_lazy::builtin
