// The warp-specialised mainloop of Hopper. A producer thread fills a ring of stages by TMA, and
// consumer warpgroups multiply them by wgmma. Each stage has a `full` and an `empty` barrier.
//
// A warpgroup takes 64 columns and computes the transposed product, which gives a thread neighbours
// in C's columns. Only where A comes through registers does it take rows.
#pragma once

#include "src/backends/gpu/device/mainloop/warpgroup_fragments.hpp"
#include "src/backends/gpu/device/ptx/tma.hpp"
#include "src/backends/gpu/device/ptx/warp.hpp"
#include "src/backends/gpu/device/scheduler/persistent.hpp"

namespace cublas_lazy::builtin {

/// The lines of one wgmma's first operand.
constexpr int warpgroup_lines = 64;

/// Describes boxes that TMA has stored with its 128-byte swizzle.
template <bool is_k_major>
DEVICE ptx::MatrixDescriptor descriptor_of(ptx::SharedAddress start, int step) {
  constexpr unsigned long long leading_byte_offset = Index{warpgroup_lines} * box_line_bytes;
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
  static constexpr int barrier_bytes = most_stages * 16;
  static_assert(consumer_warps * buffer_bytes + barrier_bytes == Config::epilogue_bytes);
  static_assert(tile_k * sizeof(Input) == box_line_bytes);

  /// A stage of the ring, and the phase of its barriers.
  class PipelineState {
   public:
    DEVICE PipelineState(const Ring& ring, const char* shared)
        : shared_(ptx::shared_address(shared)),
          a_bytes_(ring.input_bytes[0]),
          stage_bytes_(a_bytes_ + ring.input_bytes[1]),
          ring_bytes_(ring.stages * stage_bytes_),
          barriers_(shared_ + ring_bytes_ + consumer_warps * buffer_bytes),
          full_(barriers_) {}

    DEVICE int stage_bytes() const { return stage_bytes_; }
    DEVICE int buffers_start() const { return ring_bytes_; }
    DEVICE int offset_of(int input) const { return offset_ + input * a_bytes_; }
    DEVICE ptx::SharedAddress address_of(int input) const { return shared_ + offset_of(input); }
    DEVICE ptx::Mbarrier full() const { return {full_}; }
    DEVICE ptx::Mbarrier empty() const { return {full_ + 8}; }
    DEVICE int phase() const { return phase_; }

    DEVICE void advance() {
      const bool wraps = offset_ + stage_bytes_ == ring_bytes_;
      offset_ = wraps ? 0 : offset_ + stage_bytes_;
      full_ = wraps ? barriers_ : full_ + 16;
      phase_ ^= wraps ? 1 : 0;
    }

   private:
    ptx::SharedAddress shared_;
    int a_bytes_;
    int stage_bytes_;
    int ring_bytes_;
    ptx::SharedAddress barriers_;
    ptx::SharedAddress full_;
    int offset_ = 0;
    int phase_ = 0;
  };

  DEVICE static const WarpgroupArguments* maps() {
    return ptx::grid_constant<WarpgroupArguments>();
  }
  DEVICE static bool is_producer(int warp) { return warp == consumer_warps && ptx::is_elected(); }

  DEVICE static void init_barriers(const WarpgroupArguments& arguments, int warp,
                                   PipelineState pipeline) {
    if (is_producer(warp)) {
      ptx::prefetch_tensor_map(&maps()->a);
      ptx::prefetch_tensor_map(&maps()->b);
      if (arguments.has_map_of_c) ptx::prefetch_tensor_map(&maps()->c);
#pragma unroll 1
      for (; pipeline.phase() == 0; pipeline.advance()) {
        pipeline.full().init(1);
        pipeline.empty().init(consumer_warps << log2_of_cluster(arguments));
      }
      ptx::fence_mbarrier_init();
      ptx::fence_async_proxy();
    }
    arguments.pairing != Pairing::none ? ptx::sync_cluster() : ptx::sync_threads();
  }

  /// The boxes of one input that this block loads. A K-major slice is one box, and another has one
  /// for each 128 bytes of lines. Of a shared input, each block loads half of every box.
  template <int input>
  class Boxes {
   public:
    DEVICE Boxes(const WarpgroupArguments& arguments, const GemmMatrix& matrix, const Tile& tile)
        : is_shared_(arguments.pairing == (input == 0 ? Pairing::shares_a : Pairing::shares_b)),
          bytes_(arguments.ring.input_bytes[input]),
          box_bytes_(is_k_major ? bytes_ : tile_k * box_line_bytes),
          first_byte_(is_shared_ ? ptx::rank_in_cluster() * box_bytes_ / 2 : 0) {
      const auto line = static_cast<int>(input == 0 ? tile.row : tile.column);
      const auto k = static_cast<int>(tile.first_k);
      next_ = {(is_k_major ? k : line) * reals,
               (is_k_major ? line : k) + first_byte_ / box_line_bytes,
               matrix.batch_stride == 0 ? 0 : static_cast<int>(tile.batch)};
    }

    DEVICE void load_next_slice(const PipelineState& pipeline) {
      constexpr int boxes = is_k_major ? 1 : (input == 0 ? tile_m : tile_n) / tile_k;
#pragma unroll
      for (int box = 0; box < boxes; ++box) {
        if (box > 0 && box * box_bytes_ >= bytes_) break;
        ptx::tma_load(pipeline.address_of(input) + first_byte_ + box * box_bytes_,
                      input == 0 ? &maps()->a : &maps()->b,
                      {next_.row + box * tile_k * reals, next_.column, next_.batch},
                      pipeline.full(), is_shared_);
      }
      next_.row += is_k_major ? tile_k * reals : 0;
      next_.column += is_k_major ? 0 : tile_k;
    }

   private:
    static constexpr int reals = is_complex ? 2 : 1;
    static constexpr bool is_k_major = input == 0 ? a_is_k_major : b_is_k_major;
    bool is_shared_;
    int bytes_;
    int box_bytes_;
    int first_byte_;
    ptx::Coordinates next_;
  };

  DEVICE static void produce(const WarpgroupArguments& arguments, const Tile& tile,
                             PipelineState& pipeline) {
    Boxes<0> a(arguments, arguments.product.a, tile);
    Boxes<1> b(arguments, arguments.product.b, tile);
    ptx::wait_for_prior_grid();
#pragma unroll 1
    for (auto left = static_cast<int>(tile.depth); left > 0; left -= tile_k, pipeline.advance()) {
      pipeline.empty().wait(pipeline.phase() ^ 1);
      pipeline.full().arrive_expecting(pipeline.stage_bytes());
      a.load_next_slice(pipeline);
      b.load_next_slice(pipeline);
    }
  }

  /// Tells every producer of the cluster that this warp is done with a stage.
  DEVICE static void release(const WarpgroupArguments& arguments, ptx::Mbarrier empty) {
    const int lane = thread_index() % 32;
    if (lane <= log2_of_cluster(arguments)) empty.arrive_in(lane);
  }

  /// Starts a whole slice as one group of wgmma.
  DEVICE static void multiply_from_shared(Accumulators& accumulators, int warp,
                                          const PipelineState& pipeline, bool adds) {
    const ptx::SharedAddress own_columns =
        pipeline.address_of(1) + warp / 4 * warpgroup_lines * box_line_bytes;
    ptx::wgmma_fence();
#pragma unroll
    for (int step = 0; step < steps; ++step)
      ptx::wgmma<type, b_is_k_major, a_is_k_major>(
          accumulators, descriptor_of<b_is_k_major>(own_columns, step),
          descriptor_of<a_is_k_major>(pipeline.address_of(0), step), adds || step > 0);
    ptx::wgmma_commit_group();
  }

  /// Starts half a slice, whose registers are filled while the other half is multiplied.
  template <int first>
  DEVICE static void multiply_from_registers(Accumulators& accumulators,
                                             const GemmArguments& product, int warp,
                                             const PipelineState& pipeline, const char* shared) {
    const char* boxes = shared + pipeline.offset_of(has_a_in_registers ? 0 : 1);
    Tf32Fragment fragments[steps / 2];
#pragma unroll
    for (int i = 0; i < steps / 2; ++i) {
      fragments[i] =
          is_complex ? complex_fragment<a_is_k_major>(
                           boxes, warp, first + i, product.a.is_conjugated, product.b.is_conjugated)
                     : real_fragment(boxes, warp, first + i);
      ptx::register_fence(fragments[i]);
    }
    ptx::wgmma_fence();
#pragma unroll
    for (int i = 0; i < steps / 2; ++i)
      ptx::wgmma(accumulators, fragments[i],
                 descriptor_of<true>(pipeline.address_of(has_a_in_registers ? 1 : 0), first + i),
                 true);
    ptx::wgmma_commit_group();
  }

  /// Each slice is summed by itself, and then added in f32. Meanwhile the tensor cores work for
  /// another warpgroup.
  DEVICE static void consume_and_promote(Accumulators& accumulators,
                                         const WarpgroupArguments& arguments, int warp, int depth,
                                         PipelineState& pipeline) {
    Accumulators of_slice = {};
#pragma unroll 1
    for (int k = 0; k < depth; k += tile_k, pipeline.advance()) {
      pipeline.full().wait(pipeline.phase());
      ptx::register_fence(of_slice);
      multiply_from_shared(of_slice, warp, pipeline, false);
      ptx::wgmma_wait_group<0>();
      ptx::register_fence(of_slice);
      release(arguments, pipeline.empty());
#pragma unroll
      for (int i = 0; i < wgmma_n / 2; ++i) accumulators[i] += of_slice[i];
    }
  }

  /// Calls `meanwhile` once for each slice, while the tensor cores work on that.
  template <class Meanwhile>
  DEVICE static void consume(Accumulators& accumulators, const WarpgroupArguments& arguments,
                             int warp, int depth, PipelineState& pipeline, const char* shared,
                             Meanwhile meanwhile) {
    constexpr bool can_promote = type == ptx::WgmmaType::fp8 ||
                                 (type == ptx::WgmmaType::bf16 && a_is_k_major && b_is_k_major);
    if constexpr (can_promote && tile_m <= tallest_promoting_tile) {
      if (specialisation().promotes_sums)
        return consume_and_promote(accumulators, arguments, warp, depth, pipeline);
    }
    constexpr bool uses_registers = has_a_in_registers || has_b_in_registers;
    const GemmArguments& product = arguments.product;
    ptx::Mbarrier in_use{};
#pragma unroll 1
    for (int k = 0; k < depth; k += tile_k, pipeline.advance()) {
      pipeline.full().wait(pipeline.phase());
      if constexpr (uses_registers) {
        multiply_from_registers<0>(accumulators, product, warp, pipeline, shared);
      } else {
        multiply_from_shared(accumulators, warp, pipeline, true);
      }
      ptx::wgmma_wait_group<1>();
      if (k > 0) release(arguments, in_use);
      if constexpr (uses_registers) {
        multiply_from_registers<steps / 2>(accumulators, product, warp, pipeline, shared);
        ptx::wgmma_wait_group<1>();
      }
      in_use = pipeline.empty();
      meanwhile();
    }
    ptx::wgmma_wait_group<0>();
    ptx::register_fence(accumulators);
    if (depth > 0) release(arguments, in_use);
  }
};

}  // namespace cublas_lazy::builtin
