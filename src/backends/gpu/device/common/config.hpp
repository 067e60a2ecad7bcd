// All that a kernel is compiled for. tools/kernels gives the values.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"

namespace cublas_lazy::builtin {

/// A kernel that computes no tile needs only the two types.
template <class ItsInput, class ItsAccumulator, int its_tile_m = 0, int its_tile_n = 0,
          int its_tile_k = 0, int its_subtile_m = 0, int its_subtile_n = 0, int its_threads = 0,
          int its_resident_blocks = 0, int its_stages = 0, int its_epilogue_bytes = 0,
          bool its_a_is_k_major = false, bool its_b_is_k_major = false>
struct KernelConfig {
  /// The elements of A and B. On tensor cores, float means TF32.
  using Input = ItsInput;
  using Accumulator = ItsAccumulator;
  /// Real or complex.
  static constexpr bool is_f64 = sizeof(RealOf<Input>) == 8;

  /// A block computes tile_m by tile_n elements of C, from slices of A and B that are tile_k deep.
  static constexpr int tile_m = its_tile_m;
  static constexpr int tile_n = its_tile_n;
  static constexpr int tile_k = its_tile_k;

  /// What one thread, warp or warpgroup computes of that.
  static constexpr int subtile_m = its_subtile_m;
  static constexpr int subtile_n = its_subtile_n;

  static constexpr int threads = its_threads;
  /// How many blocks must fit in a multiprocessor's registers.
  static constexpr int resident_blocks = its_resident_blocks;
  /// How many slices the pipeline holds in shared memory. wgmma's learns it at run time.
  static constexpr int stages = its_stages;
  /// The shared memory that the host allows for the epilogue. The kernel asserts that it is right.
  static constexpr int epilogue_bytes = its_epilogue_bytes;

  /// Whether neighbours along k are neighbours in memory. Portable kernels learn it at run time,
  /// and so do those of f64.
  static constexpr bool a_is_k_major = its_a_is_k_major;
  static constexpr bool b_is_k_major = its_b_is_k_major;
};

}  // namespace cublas_lazy::builtin
