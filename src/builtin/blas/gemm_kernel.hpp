// The GEMM kernels that the library carries, and how fast each is.
#pragma once

#include <array>
#include <string_view>

#include "loader/tiers.hpp"

namespace cublas_lazy::builtin {

enum class Method { direct, portable, tensor, warpgroup };

/// The types of inputs and sums. `ctf32` is complex TF32, and `i8f` sums bytes as floats.
enum class Numbers { f32, f64, c32, c64, f16, bf16, tf32, ctf32, i8, i8f, ci8 };

/// Fitted to measurements by tests/benchmarks/gemm_tuner.cpp. Times are in microseconds. A plain
/// time is how long a block keeps its multiprocessor busy; a latency, how long it takes when alone.
struct Speed {
  std::string_view name;
  double start;
  double slice;
  double slice_latency;
  double tile;
  double tile_latency;
  double unaligned_input;   ///< The share by which a slice is slower, for each such operand.
  double unaligned_output;  ///< The same for writing a tile.
};

/// The sizes are those of Tile in tools/kernels/tiles.py.
struct GemmKernel {
  std::string_view name;
  Speed speed;
  Tier tier;
  Method method;
  Numbers numbers;
  std::array<bool, 2> along_k;  ///< How A and B must lie. The portable tier takes them either way.
  int rows;
  int columns;
  int depth;
  int threads;
  int resident;
  int stages;
  int stage_bytes;
  int other_bytes;
  int cluster;
};

/// What a call costs whichever kernel multiplies. In microseconds; a rate is for one megabyte.
struct Overheads {
  double launch;  ///< This and the next two are the host's.
  double borrowing;
  double maps;
  double memory_rate;
  double cache_rate;
  double pack_start;
  double pack_rate;
  double pack_block;
  double merge_start;
  double merge_rate;
  double merge_step;
};

extern const Overheads overheads;

struct GemmKernels {
  const GemmKernel* first;
  const GemmKernel* last;

  const GemmKernel* begin() const { return first; }
  const GemmKernel* end() const { return last; }
};

GemmKernels all_gemm_kernels();
GemmKernels gemm_kernels_for(Numbers numbers);

}  // namespace cublas_lazy::builtin
