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
    for (int i = 0; i < count; i += 4) own(i) = {{sums[i], sums[i + 1], sums[i + 2], sums[i + 3]}};
    ptx::sync_warp();
    if (thread_index() % 32 == 0) ptx::store_release(flag(), raised);
  }

  DEVICE void add_to(Sum (&sums)[count]) const {
    ptx::acquire_when(flag(), raised);
#pragma unroll
    for (int i = 0; i < count; i += 4) {
      const Vector<Sum, 4> more = own(i);
#pragma unroll
      for (int j = 0; j < 4; ++j) sums[i + j] += more.at[j];
      // Or all loads come first, and want more registers than there are.
      if (i % 32 == 28) ptx::sync_warp();
    }
    if (thread_index() % 32 == 0) *flag() = 0;
  }

 private:
  /// Scratch memory is not cleared, so this is a number that no one else leaves there: a NaN in
  /// every format, with 64 bits of its own. Whoever takes the sums lowers the flag again.
  static constexpr unsigned long long raised = 0xfff57fa37f9dffc9;

  DEVICE unsigned long long* flag() const { return reinterpret_cast<unsigned long long*>(memory_); }

  DEVICE Vector<Sum, 4>& own(Index first) const {
    return reinterpret_cast<Vector<Sum, 4>*>(memory_ +
                                             handover_flag_bytes)[first * 8 + thread_index() % 32];
  }

  char* memory_;
};

}  // namespace cublas_lazy::builtin
