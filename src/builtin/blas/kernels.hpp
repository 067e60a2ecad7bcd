// Our own kernels. Each is compiled at its first use in a context.
#pragma once

#include <cublas_v2.h>

#include <string_view>

#include "src/builtin/blas/gemm_plan.hpp"
#include "src/builtin/context.hpp"
#include "src/builtin/device/arguments.hpp"

namespace cublas_lazy::builtin {

struct Kernel {
  void* function;
};

/// The GPU of the current context.
class Launcher {
 public:
  /// Rejects the call if no tier serves the card.
  explicit Launcher(cudaStream_t stream);

  const Life& life() const { return life_; }
  const Card& card() const;

  /// By a name in tools/kernels/variants.py.
  Kernel load(std::string_view name) const;

  struct Shape {
    std::array<Index, 3> blocks;
    int threads;
    int shared_bytes = 0;
    int cluster = 1;
    bool may_start_early = true;
  };

  void launch(const Kernel& kernel, const Shape& shape, const void* arguments) const;

  struct Loaded;

 private:
  Life life_;
  Loaded* loaded_;
  cudaStream_t stream_;
};

/// As the kernels' names spell it.
const char* name_of(cudaDataType type);

}  // namespace cublas_lazy::builtin
