// The warp-specialised mainloop of Hopper. A producer thread fills a ring of stages by TMA, and
// consumer warpgroups multiply them by wgmma. Each stage has a `full` and an `empty` barrier.
//
// A warpgroup takes 64 columns and computes the transposed product, which gives a thread neighbours
// in C's columns. Only where A comes through registers does it take rows.
#pragma once

#include "src/backends/gpu/device/mainloop/warpgroup_fragments.hpp"
#include "src/backends/gpu/device/ptx/tma.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

/// Describes boxes that TMA has stored with its 128-byte swizzle.
template <bool is_k_major>
DEVICE ptx::MatrixDescriptor descriptor_of(ptx::SharedAddress start, int step) {
  constexpr unsigned long long leading_byte_offset = Index{box_lines} * box_line_bytes;
  constexpr unsigned long long stride_byte_offset = Index{8} * box_line_bytes;
  constexpr unsigned long long swizzle_128_bytes = 1ULL << 62;
  constexpr int step_bytes = is_k_major ? 32 : 16 * box_line_bytes;
  // In a cluster, the higher bits of an address name the block.
  const unsigned place = (start & 0x3ffff) / 16 + step * step_bytes / 16;
  return swizzle_128_bytes | stride_byte_offset / 16 << 32 | leading_byte_offset / 16 << 16 | place;
}

/// `buffer_bytes` of shared memory for each consumer warp lie between the stages and the barriers.
template <class Config, int buffer_bytes>
struct WarpgroupMainloop {
  using Input = typename Config::Input;
  static constexpr int tile_m = Config::tile_m;
  static constexpr int tile_n = Config::tile_n;
  static constexpr int tile_k = Config::tile_k;
  static constexpr int cluster_size = Config::cluster_size;
  static constexpr bool a_is_k_major = Config::a_is_k_major;
  static constexpr bool b_is_k_major = Config::b_is_k_major;

  static constexpr bool is_complex = sizeof(Input) == 8;
  static constexpr bool has_a_in_registers = is_complex || (sizeof(Input) == 4 && !a_is_k_major);
  static constexpr bool has_b_in_registers = sizeof(Input) == 4 && !b_is_k_major;
  static_assert(!has_a_in_registers || b_is_k_major);
  static constexpr ptx::WgmmaType type = __is_same(Input, Fp8)    ? ptx::WgmmaType::fp8
                                         : sizeof(Input) == 1     ? ptx::WgmmaType::s8
                                         : sizeof(Input) > 2      ? ptx::WgmmaType::tf32
                                         : __is_same(Input, Half) ? ptx::WgmmaType::f16
                                                                  : ptx::WgmmaType::bf16;

  static constexpr int wgmma_n = has_a_in_registers ? tile_n : tile_m;
  static_assert(wgmma_n == (has_a_in_registers ? Config::subtile_n : Config::subtile_m));
  using Accumulators = typename Parts<typename Config::Accumulator>::Real[wgmma_n / 2];

  static constexpr int steps = box_line_bytes / 32;
  static constexpr int consumer_warps =
      has_a_in_registers ? tile_m * sizeof(Input) / warp_share_bytes : tile_n / store_box_lines;
  static constexpr int box_bytes = box_lines * box_line_bytes;
  static constexpr int a_bytes = tile_m * box_line_bytes;
  static constexpr int stage_bytes = a_bytes + tile_n * box_line_bytes;
  static constexpr int buffers_start = Config::stages * stage_bytes;
  static constexpr int barriers_start = buffers_start + consumer_warps * buffer_bytes;
  static_assert(barriers_start + Config::stages * 16 == buffers_start + Config::epilogue_bytes);
  static_assert(tile_k * sizeof(Input) == box_line_bytes);

  /// A stage of the ring, and the phase of its barriers.
  class PipelineState {
   public:
    DEVICE explicit PipelineState(const char* shared) : shared_(ptx::shared_address(shared)) {}

    DEVICE int offset() const { return index_ * stage_bytes; }
    DEVICE ptx::SharedAddress stage() const { return shared_ + offset(); }
    DEVICE ptx::Mbarrier full() const { return {shared_ + barriers_start + index_ * 16}; }
    DEVICE ptx::Mbarrier empty() const { return {full().address + 8}; }
    DEVICE int phase() const { return phase_; }

    DEVICE void advance() {
      index_ = index_ + 1 < Config::stages ? index_ + 1 : 0;
      phase_ ^= index_ == 0 ? 1 : 0;
    }

   private:
    ptx::SharedAddress shared_;
    int index_ = 0;
    int phase_ = 0;
  };

  DEVICE static const WarpgroupArguments* maps() {
    return ptx::grid_constant<WarpgroupArguments>();
  }
  DEVICE static bool is_producer() { return thread_index() == 32 * consumer_warps; }

  DEVICE static void init_barriers(const char* shared) {
    if (is_producer()) {
      ptx::prefetch_tensor_map(&maps()->a);
      ptx::prefetch_tensor_map(&maps()->b);
      PipelineState pipeline(shared);
#pragma unroll
      for (int stage = 0; stage < Config::stages; ++stage, pipeline.advance()) {
        pipeline.full().init(1);
        pipeline.empty().init(consumer_warps * cluster_size);
      }
      ptx::fence_mbarrier_init();
      ptx::fence_async_proxy();
    }
    cluster_size > 1 ? ptx::sync_cluster() : ptx::sync_threads();
  }

  template <bool is_k_major>
  DEVICE static ptx::Coordinates start_of_box(const GemmMatrix& matrix, const Tile& tile,
                                              Index line, int k) {
    const int batch = matrix.batch_stride == 0 ? 0 : static_cast<int>(tile.batch);
    constexpr int reals = is_complex ? 2 : 1;
    return is_k_major ? ptx::Coordinates{k * reals, static_cast<int>(line), batch}
                      : ptx::Coordinates{static_cast<int>(line * reals), k, batch};
  }

  /// Each block of a cluster loads its share of A for all of them, and its own B.
  DEVICE static void produce(const GemmArguments& product, const Tile& tile,
                             PipelineState& pipeline) {
    constexpr int rows_in_a_box = a_is_k_major ? box_lines : tile_k;
    constexpr int columns_in_a_box = b_is_k_major ? box_lines : tile_k;
    constexpr int own_boxes_of_a = tile_m / rows_in_a_box / cluster_size;
    static_assert(own_boxes_of_a * rows_in_a_box * cluster_size == tile_m);
    const int first_box = cluster_size > 1 ? ptx::rank_in_cluster() * own_boxes_of_a : 0;
    const auto end = static_cast<int>(tile.first_k + tile.depth);
#pragma unroll 1
    for (auto k = static_cast<int>(tile.first_k); k < end; k += tile_k, pipeline.advance()) {
      pipeline.empty().wait(pipeline.phase() ^ 1);
      pipeline.full().arrive_expecting(stage_bytes);
#pragma unroll
      for (int i = 0; i < own_boxes_of_a; ++i) {
        const int row = (first_box + i) * rows_in_a_box;
        ptx::tma_load<cluster_size>(pipeline.stage() + row * box_line_bytes, &maps()->a,
                                    start_of_box<a_is_k_major>(product.a, tile, tile.row + row, k),
                                    pipeline.full());
      }
#pragma unroll
      for (int column = 0; column < tile_n; column += columns_in_a_box) {
        ptx::tma_load<1>(pipeline.stage() + a_bytes + column * box_line_bytes, &maps()->b,
                         start_of_box<b_is_k_major>(product.b, tile, tile.column + column, k),
                         pipeline.full());
      }
    }
  }

  /// Tells every producer of the cluster that this warp is done with a stage.
  DEVICE static void release(ptx::Mbarrier empty) {
    const int lane = thread_index() % 32;
    if (lane < cluster_size) cluster_size > 1 ? empty.arrive_in(lane) : empty.arrive();
  }

  template <bool adds>
  DEVICE static void multiply_from_shared(Accumulators& accumulators, int warp,
                                          const PipelineState& pipeline, int step) {
    ptx::wgmma<type, b_is_k_major, a_is_k_major, adds>(
        accumulators,
        descriptor_of<b_is_k_major>(pipeline.stage() + a_bytes + warp / 4 * box_bytes, step),
        descriptor_of<a_is_k_major>(pipeline.stage(), step));
  }

  /// Starts one group of wgmma, and waits for the group before it.
  template <int first, int count>
  DEVICE static void take_steps(Accumulators& accumulators, const GemmArguments& product, int warp,
                                const PipelineState& pipeline, const char* shared) {
    if constexpr (has_a_in_registers || has_b_in_registers) {
      const char* boxes = shared + (pipeline.offset() + (has_a_in_registers ? 0 : a_bytes));
      Tf32Fragment fragments[count];
#pragma unroll
      for (int i = 0; i < count; ++i) {
        fragments[i] = is_complex ? complex_fragment<a_is_k_major>(boxes, warp, first + i,
                                                                   product.a.is_conjugated,
                                                                   product.b.is_conjugated)
                                  : real_fragment(boxes, warp, first + i);
        ptx::register_fence(fragments[i]);
      }
      ptx::wgmma_fence();
#pragma unroll
      for (int i = 0; i < count; ++i)
        ptx::wgmma(
            accumulators, fragments[i],
            descriptor_of<true>(pipeline.stage() + (has_a_in_registers ? a_bytes : 0), first + i));
    } else {
      ptx::wgmma_fence();
#pragma unroll
      for (int step = first; step < first + count; ++step)
        multiply_from_shared<true>(accumulators, warp, pipeline, step);
    }
    ptx::wgmma_commit_group();
    ptx::wgmma_wait_group<1>();
  }

  /// Each slice is summed by itself, and then added in f32. Meanwhile the tensor cores work for
  /// another warpgroup.
  DEVICE static void consume_and_promote(Accumulators& accumulators, int warp, int depth,
                                         PipelineState& pipeline) {
    Accumulators of_slice = {};
#pragma unroll 1
    for (int k = 0; k < depth; k += tile_k, pipeline.advance()) {
      pipeline.full().wait(pipeline.phase());
      ptx::register_fence(of_slice);
      ptx::wgmma_fence();
      unrolled<steps>(
          [&](auto step) { multiply_from_shared<step != 0>(of_slice, warp, pipeline, step); });
      ptx::wgmma_commit_group();
      ptx::wgmma_wait_group<0>();
      ptx::register_fence(of_slice);
      release(pipeline.empty());
#pragma unroll
      for (int i = 0; i < wgmma_n / 2; ++i) accumulators[i] += of_slice[i];
    }
  }

  DEVICE static void consume(Accumulators& accumulators, const GemmArguments& product, int warp,
                             int depth, PipelineState& pipeline, const char* shared) {
    if constexpr (type == ptx::WgmmaType::fp8 && tile_m <= tallest_promoting_tile) {
      if (specialisation().promotes_sums)
        return consume_and_promote(accumulators, warp, depth, pipeline);
    }
    // The registers of half a slice are filled while the other half is multiplied.
    constexpr int together = has_a_in_registers || has_b_in_registers ? steps / 2 : steps;
    ptx::Mbarrier in_use{};
#pragma unroll 1
    for (int k = 0; k < depth; k += tile_k, pipeline.advance()) {
      pipeline.full().wait(pipeline.phase());
      take_steps<0, together>(accumulators, product, warp, pipeline, shared);
      if (k > 0) release(in_use);
      if constexpr (together < steps)
        take_steps<together, together>(accumulators, product, warp, pipeline, shared);
      in_use = pipeline.empty();
    }
    ptx::wgmma_wait_group<0>();
    ptx::register_fence(accumulators);
    if (depth > 0) release(in_use);
  }
};

}  // namespace cublas_lazy::builtin
