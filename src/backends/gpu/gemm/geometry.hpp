// What follows from a plan: its grid, its shared memory and its scratch memory.
#pragma once

#include "src/backends/gpu/gemm/plan.hpp"
#include "src/blas/ops/scratch_layout.hpp"

namespace cublas_lazy::builtin {

/// A leading dimension that keeps columns of this length aligned.
inline Index padded(Index length, int element_bytes, Index alignment = chunk_bytes) {
  return rounded_up(length * element_bytes, alignment) / element_bytes;
}

/// That of a packed input, or of partial sums.
inline Index scratch_pitch(Index length, int element_bytes) {
  return padded(length, element_bytes,
                length * element_bytes > 512 ? cache_line_bytes : chunk_bytes);
}

/// A pair of blocks has one tile here.
struct TileGrid {
  Index down;
  Index across;
  Index computed;             ///< Fewer than all, for a triangle.
  bool counts_only_triangle;  ///< Or else a block outside it starts, and returns at once.

  Index launched() const { return counts_only_triangle ? computed : down * across; }
};

TileGrid tile_grid_of(const GemmFacts& facts, const Plan& plan);

/// With one for each job, even where a persistent grid has fewer.
double block_count_of(const GemmFacts& facts, const Plan& plan, const TileGrid& grid);

Index on_busiest_multiprocessor(double blocks, const DeviceFacts& device);

/// How many times the blocks fill the device.
float waves_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan);

/// How many clusters the device runs at once.
Index clusters_in_wave(const DeviceFacts& device, const Plan& plan);

/// The most blocks that a multiprocessor has at once if they are spread evenly. 0 if they cannot
/// crowd, or lose nothing by it.
int even_share_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan);

/// Its `tiles` are 0 unless the plan shares its tail, and there is one worth sharing.
SharedTail tail_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan);

/// For a warpgroup kernel.
Ring ring_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan);

int shared_bytes_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan);

/// Where packed A, packed B and the partial sums lie in the workspace, and where they end.
using ScratchOffsets = std::array<Index, 4>;

ScratchOffsets scratch_offsets(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan);

/// Whether the vector kernel can read whole chunks alone.
bool reads_whole_chunks(const GemmFacts& facts);

/// Of the threads that add up the splits of one chunk.
int log2_of_reduction_sharers(Index chunks, Index splits, const DeviceFacts& device);

/// Whether device/short_pack.hpp does any packing.
bool has_short_pack(const GemmFacts& facts);

}  // namespace cublas_lazy::builtin
