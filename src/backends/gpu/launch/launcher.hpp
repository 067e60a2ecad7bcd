// Our own kernels. Each is loaded at its first use in a context.
#pragma once

#include <cublas_v2.h>

#include <array>
#include <string_view>

#include "src/backends/gpu/launch/arguments.hpp"
#include "src/backends/gpu/launch/context.hpp"
#include "src/backends/gpu/launch/device_facts.hpp"

namespace cublas_lazy::builtin {

struct Kernel {
  driver::CUfunction function;
  int static_shared_bytes;  ///< Known only with programmatic dependent launch.
};

/// The GPU of the current context.
class Launcher {
 public:
  /// Rejects the call if no tier serves the card.
  explicit Launcher(cudaStream_t stream);

  const Generation& generation() const { return generation_; }
  const DeviceFacts& device() const;

  /// By a name in tools/kernels/variants.py.
  Kernel load(std::string_view name, bool uses_dynamic_shared_memory = false,
              Specialisation how = {}) const;

  struct Shape {
    std::array<Index, 3> blocks;
    int threads;
    int shared_bytes = 0;
    int cluster_size = 1;
    bool allows_dependent_launch = true;
    /// Or 0. With programmatic dependent launch, blocks would otherwise crowd on the
    /// multiprocessors that the grid before leaves first.
    int most_on_a_multiprocessor = 0;
  };

  void launch(const Kernel& kernel, const Shape& shape, const void* arguments) const;

  struct Loaded;

 private:
  Generation generation_;
  Loaded* loaded_;
  cudaStream_t stream_;
};

/// As the kernels' names spell it.
const char* name_of(Type type);

}  // namespace cublas_lazy::builtin
