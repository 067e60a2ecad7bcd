// How a helper's warp hands its sums to the same warp of the tile's owner, through scratch memory.
#pragma once

#include "src/backends/gpu/device/ptx/warp.hpp"
#include "src/backends/gpu/device/scheduler/persistent.hpp"

namespace cublas_lazy::builtin {

template <class Sum, int count, int warps>
class Handover {
 public:
  DEVICE Handover(const WarpgroupArguments& arguments, unsigned piece, int warp)
      : memory_(
            ptx::in_global_memory(arguments.tail.memory) +
            (Index{(piece << log2_of_cluster(arguments)) + ptx::rank_in_cluster()} * warps + warp) *
                (handover_flag_bytes + Index{32} * count * Index{sizeof(Sum)})) {}

  DEVICE void give(const Sum (&sums)[count]) const {
#pragma unroll
    for (int i = 0; i < count; i += length) {
      Chunk chunk;
#pragma unroll
      for (int j = 0; j < length; ++j) chunk.at[j] = sums[i + j];
      own(i) = chunk;
    }
    ptx::sync_warp();
    if (thread_index() % 32 == 0) ptx::store_release(flag(), raised);
  }

  DEVICE void add_to(Sum (&sums)[count]) const {
    ptx::acquire_when(flag(), raised);
#pragma unroll
    for (int i = 0; i < count; i += length) {
      const Chunk more = own(i);
#pragma unroll
      for (int j = 0; j < length; ++j) sums[i + j] = sums[i + j] + more.at[j];
      // Or all loads come first, and want more registers than there are.
      if ((i / length + 1) % 8 == 0 || i + length == count) ptx::sync_warp();
    }
    if (thread_index() % 32 == 0) *flag() = 0;
  }

 private:
  static constexpr int length = chunk_bytes / sizeof(Sum);
  using Chunk = Aligned<Sum, length>;

  /// Scratch memory is not cleared, so this is a number that no one else leaves there: a NaN in
  /// every format, with 64 bits of its own. Whoever takes the sums lowers the flag again.
  static constexpr unsigned long long raised = 0xfff57fa37f9dffc9;

  DEVICE unsigned long long* flag() const { return reinterpret_cast<unsigned long long*>(memory_); }

  DEVICE Chunk& own(Index first) const {
    return reinterpret_cast<Chunk*>(memory_ +
                                    handover_flag_bytes)[first / length * 32 + thread_index() % 32];
  }

  char* memory_;
};

/// Gives whether the tile's sums are now whole, and here.
template <int warps, class Sum, int count>
DEVICE bool gather_sums(Sum (&sums)[count], const WarpgroupArguments& arguments, const Job& job,
                        int warp) {
  using Piece = Handover<Sum, count, warps>;
  if (job.role == Role::helper) Piece(arguments, job.piece, warp).give(sums);
#pragma unroll 1
  for (unsigned i = 0; job.role == Role::owner && i < arguments.tail.pieces; ++i)
    Piece(arguments, job.piece + i * arguments.tail.tiles, warp).add_to(sums);
  return job.role != Role::helper;
}

}  // namespace cublas_lazy::builtin
