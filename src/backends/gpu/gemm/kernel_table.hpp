// The GEMM kernels that the library carries, and how fast each is.
#pragma once

#include <array>
#include <string_view>

#include "loader/base/span.hpp"
#include "loader/catalog/tiers.hpp"

namespace cublas_lazy::builtin {

enum class Method { direct, vector, portable, warp, tensor, warpgroup };

/// The types of inputs and accumulators. `ctf32` is complex TF32; `i8f` is int8 into f32.
enum class Precision { f32, f64, c32, c64, f16, bf16, tf32, ctf32, i8, i8f, fp8, ci8 };

/// Fitted to measurements by tools/tuner. Times are in microseconds. A plain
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
  double memory;            ///< What its reads of memory cost, where an average kernel's cost 1.
  double cache;             ///< The same for L2.
  double last_wave;         ///< How far a partly filled last wave runs by itself.
  double crowding;          ///< How often a multiprocessor then gets a block more than its share.
};

/// device/common/config.hpp explains the sizes.
struct GemmKernel {
  std::string_view name;
  Speed speed;
  Tier tier;
  Method method;
  Precision precision;
  std::array<bool, 2> is_k_major;  ///< Of A and B. Some kernels take either layout.
  int tile_m;
  int tile_n;
  int tile_k;
  int threads;
  int resident_blocks;
  int stages;
  int stage_bytes;
  int epilogue_bytes;
  int family;  ///< The same for kernels that differ only in their layouts. It is Lt's id.

  bool is_f64() const { return precision == Precision::f64 || precision == Precision::c64; }
  bool uses_tensor_cores() const {
    return method == Method::warp || method == Method::tensor || method == Method::warpgroup;
  }
  bool uses_wgmma() const { return method == Method::warpgroup && !is_f64(); }
  /// Whether its warps hold whole columns of a real tile. They hold rows where A comes through
  /// registers.
  bool holds_real_columns() const {
    return uses_wgmma() && precision != Precision::ctf32 &&
           (precision != Precision::tf32 || is_k_major[0]);
  }
  /// Hopper's f64 kernels take TMA's stages, but multiply them by mma.
  bool is_wide() const { return method == Method::warpgroup && is_f64(); }
  /// Whether it stages tiles of both inputs in shared memory.
  bool is_tiled() const {
    return method != Method::direct && method != Method::vector && method != Method::warp;
  }
  /// Whether a block takes several tiles, and runs on through the batch.
  bool shares_blocks() const { return method == Method::direct || method == Method::warp; }
  int tiles_in_block() const {
    return method == Method::direct ? threads / tile_k : method == Method::warp ? threads / 32 : 1;
  }
};

/// What a call costs whichever kernel multiplies. In microseconds; a rate is for one megabyte.
struct Overheads {
  // The shares that are added where two things that overlap take equally long.
  double overlap;         ///< A block's work, and its waiting.
  double memory_overlap;  ///< The blocks, and their traffic.

  // Memory, in multiples of the time at its peak rate.
  double memory_share;
  double output_share;
  double unaligned_writes;        ///< Added to that, as they tear sectors.
  double unaligned_wgmma_writes;  ///< Which are shorter.
  double partial_sums_share;
  double narrow_reads;        ///< Added where a block reads one line of a column at a time.
  double narrow_split_reads;  ///< Added to that where columns start inside lines.
  double unaligned_reads;
  double tail_reads;  ///< The share of the helpers' reads that L2 no longer has.

  // L2.
  double cache_rate;
  double line_rate;         ///< For the whole lines that the reads touch.
  double queued_line;       ///< For each read, where all blocks want the same slice of L2.
  double queued_box_line;   ///< The same for TMA.
  double queued_zero_line;  ///< And for each line of its box that lies past a short k.
  double pair_reads;        ///< What a pair's shared input costs, where a single block's costs 1.

  // The shares by which a slice is slower.
  double transposing;  ///< For each K-major input of a portable kernel.
  double by_eights;    ///< Of `unaligned_input`, where copies in the background take 8 bytes.
  double by_fours;
  double ragged_edge;  ///< In a single wave of a portable kernel.
  /// For each element of a vector kernel's chunk, and each further line.
  double scattered_elements;

  double by_vectors;  ///< The share of `unaligned_output` that is left where C takes short vectors.
  /// That of a slice's time, where half of a wide kernel's warps have no columns.
  double half_empty;

  double pairing_start;
  double handover_start;
  double handover_rate;
  double pack_start;
  double pack_rate;
  double pack_block;
  double short_pack_start;
  double short_pack_rate;
  double reduction_start;
  double reduction_rate;
  double reduction_step;
};

extern const Overheads overheads;

using GemmKernels = Span<GemmKernel>;

GemmKernels all_gemm_kernels();
GemmKernels gemm_kernels_for(Precision precision);

}  // namespace cublas_lazy::builtin
