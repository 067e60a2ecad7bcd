// Our own kernels. Each is compiled at its first use in a context.
#pragma once

#include <cublas_v2.h>

#include <string_view>

#include "loader/tiers.hpp"
#include "src/builtin/context.hpp"
#include "src/builtin/device/arguments.hpp"

namespace cublas_lazy::builtin {

/// The GPU of the current context.
class Launcher {
 public:
  /// Rejects the call if no tier serves the card.
  explicit Launcher(cudaStream_t stream);

  const Life& life() const { return life_; }
  Tier tier() const { return tier_; }

  struct Shape {
    Index blocks;
    int threads;
    int shared_bytes = 0;
  };

  /// `job` is a name in tools/kernels/variants.py. The best kernel that the tier has for it is
  /// used.
  void launch(std::string_view job, const Shape& shape, const void* arguments) const;

 private:
  Life life_;
  Tier tier_;
  cudaStream_t stream_;
};

/// As the kernels' names spell it.
const char* name_of(cudaDataType type);

inline Index blocks_for(Index items, Index in_a_block) { return (items - 1) / in_a_block + 1; }

}  // namespace cublas_lazy::builtin
