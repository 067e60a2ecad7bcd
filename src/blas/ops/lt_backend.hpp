// What a backend does for Lt: products with an epilogue, by the algorithm that the caller picks.
#pragma once

#include <optional>
#include <vector>

#include "src/blas/ops/epilogue.hpp"
#include "src/blas/ops/queue.hpp"

namespace cublas_lazy::blas {

/// The kernels that differ only in how A and B lie.
struct KernelFamily {
  int id;
  int tile_m;
  int tile_n;
  bool uses_tensor_cores;
  bool rounds_to_tf32;
  bool can_split;
  bool has_fused_epilogue;
};

struct Algorithm {
  KernelFamily family;
  Index splits;  ///< Of split-K; 1 for none.
};

/// An algorithm on one problem.
struct Alternative {
  Algorithm algorithm;
  Index workspace_bytes;
  float waves;  ///< How many times its blocks fill the device.
};

/// Only `matmul` reads through a problem's pointers. The others take their alignment, and keep to
/// the size of the queue's workspace.
class LtBackend {
 public:
  /// Takes the best algorithm if that one is absent, or does not suit. D has a row step of 1, and
  /// is not empty. With complex or i32 elements, the epilogue is empty.
  virtual void matmul(const FusedProduct& problem, const std::optional<Algorithm>& algorithm,
                      const Queue& queue) const = 0;

  /// For the problem's types alone, with those for large products first.
  virtual std::vector<KernelFamily> families_for(const FusedProduct& problem) const = 0;

  /// The fastest first. Unless it `lists_all`, that is the only one.
  virtual std::vector<Alternative> alternatives(const FusedProduct& problem, bool lists_all,
                                                const Queue& queue) const = 0;

  virtual std::optional<Alternative> if_it_suits(const FusedProduct& problem,
                                                 const Algorithm& algorithm,
                                                 const Queue& queue) const = 0;

 protected:
  ~LtBackend() = default;
};

}  // namespace cublas_lazy::blas
