// The mainloop of wgmma, in which consumer warpgroups multiply the stages that TMA fills.
//
// A warpgroup takes 64 real columns and computes the transposed product, which gives a thread
// neighbours in C's columns. Only where A comes through registers does it take rows.
#pragma once

#include "src/backends/gpu/device/mainloop/running.hpp"
#include "src/backends/gpu/device/mainloop/tma_ring.hpp"
#include "src/backends/gpu/device/mainloop/warpgroup_fragments.hpp"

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

template <class Config, int buffer_bytes>
struct WarpgroupMainloop {
  using Input = typename Config::Input;
  static constexpr int tile_m = Config::tile_m;
  static constexpr int tile_n = Config::tile_n;
  static constexpr int tile_k = Config::tile_k;
  static constexpr bool a_is_k_major = Config::a_is_k_major;
  static constexpr bool b_is_k_major = Config::b_is_k_major;

  static constexpr bool is_complex = sizeof(Input) == 8;
  static constexpr bool has_a_in_registers =
      sizeof(Input) >= 4 && b_is_k_major && (is_complex || !a_is_k_major);
  static constexpr bool has_b_in_registers = sizeof(Input) >= 4 && !b_is_k_major;
  static_assert(!has_b_in_registers || a_is_k_major);
  static constexpr bool reads_along_k = has_a_in_registers && a_is_k_major;
  static constexpr ptx::WgmmaType type = __is_same(Input, Fp8)    ? ptx::WgmmaType::fp8
                                         : sizeof(Input) == 1     ? ptx::WgmmaType::s8
                                         : sizeof(Input) > 2      ? ptx::WgmmaType::tf32
                                         : __is_same(Input, Half) ? ptx::WgmmaType::f16
                                                                  : ptx::WgmmaType::bf16;

  static constexpr int wgmma_n = has_a_in_registers ? tile_n : tile_m;
  static_assert(wgmma_n == (has_a_in_registers ? Config::subtile_n : Config::subtile_m));
  using Sums = Running<Input, RealOf<typename Config::Accumulator>>;
  using Accumulators = typename Sums::Sum[wgmma_n / 2];

  static constexpr int steps = box_line_bytes / 32;
  static constexpr int consumer_warps =
      has_a_in_registers   ? tile_m * sizeof(Input) / warp_share_bytes
      : has_b_in_registers ? tile_n * sizeof(Input) / warp_share_bytes
                           : tile_n / store_box_lines;
  using Pipeline = TmaRing<Config, consumer_warps, buffer_bytes>;
  using PipelineState = typename Pipeline::State;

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

  /// Whose lines a warp reads into its registers. If the stages have no room for its own, it reads
  /// the first warp's, and not the epilogue's buffers behind the ring.
  DEVICE static int reader_for(int warp, const Ring& ring) {
    const int first_line = reads_along_k ? warp * 8 : warp / 2 * tile_k;
    return first_line * box_line_bytes < ring.input_bytes[has_a_in_registers ? 0 : 1] ? warp : 0;
  }

  /// Starts half a slice, whose registers are filled while the other half is multiplied.
  template <int first>
  DEVICE static void multiply_from_registers(Accumulators& accumulators,
                                             const GemmArguments& product, int warp,
                                             const PipelineState& pipeline, const char* shared,
                                             bool adds) {
    const char* boxes = shared + pipeline.offset_of(has_a_in_registers ? 0 : 1);
    const GemmMatrix& own = has_a_in_registers ? product.a : product.b;
    const GemmMatrix& other = has_a_in_registers ? product.b : product.a;
    Tf32Fragment fragments[steps / 2];
#pragma unroll
    for (int i = 0; i < steps / 2; ++i) {
      fragments[i] = is_complex
                         ? complex_fragment<reads_along_k>(boxes, warp, first + i,
                                                           own.is_conjugated, other.is_conjugated)
                         : real_fragment(boxes, warp, first + i);
      ptx::register_fence(fragments[i]);
    }
    ptx::wgmma_fence();
#pragma unroll
    for (int i = 0; i < steps / 2; ++i)
      ptx::wgmma(accumulators, fragments[i],
                 descriptor_of<true>(pipeline.address_of(has_a_in_registers ? 1 : 0), first + i),
                 adds || i > 0);
    ptx::wgmma_commit_group();
  }

  /// Each slice is summed by itself, and then added in f32. Meanwhile the tensor cores work for
  /// another warpgroup.
  DEVICE static void consume_and_promote(Accumulators& accumulators,
                                         const WarpgroupArguments& arguments, int warp, int depth,
                                         PipelineState& pipeline) {
    Accumulators of_slice = {};
#pragma unroll
    for (auto& sum : accumulators) sum = 0;
#pragma unroll 1
    for (int k = 0; k < depth; k += tile_k, pipeline.advance()) {
      pipeline.full().wait(pipeline.phase());
      ptx::register_fence(of_slice);
      multiply_from_shared(of_slice, warp, pipeline, false);
      ptx::wgmma_wait_group<0>();
      ptx::register_fence(of_slice);
      Pipeline::release(arguments, pipeline.empty());
#pragma unroll
      for (int i = 0; i < wgmma_n / 2; ++i) accumulators[i] += of_slice[i];
    }
  }

  /// A multiprocessor stores slowly. So in a large last tile the first warpgroup ends two slices
  /// ahead, and stores while the second multiplies. This is where each meets the other, or -1. With
  /// only two stages, the first would wait for one that the second holds.
  DEVICE static int turning_k_of(const WarpgroupArguments& arguments, int warp, int depth,
                                 bool is_last_job) {
    const bool staggers = consumer_warps == 8 && wgmma_n >= 192 && is_last_job &&
                          depth >= 8 * tile_k && arguments.ring.stages >= 3;
    return staggers ? (depth - 1) / tile_k * tile_k - (warp < 4 ? 0 : tile_k) : -1;
  }

  /// Sets the accumulators. While the tensor cores work, it calls `meanwhile` once for each slice,
  /// and `at_last` once.
  template <class Meanwhile, class AtLast>
  DEVICE static void consume(Accumulators& accumulators, const WarpgroupArguments& arguments,
                             int warp, int depth, bool is_last_job, PipelineState& pipeline,
                             const char* shared, Meanwhile meanwhile, AtLast at_last) {
    __builtin_assume(depth > 0);
    constexpr bool can_promote = type == ptx::WgmmaType::fp8 ||
                                 (type == ptx::WgmmaType::bf16 && a_is_k_major && b_is_k_major);
    if constexpr (can_promote && can_promote_tile(tile_m, tile_n)) {
      if (specialisation().promotes_sums) {
        consume_and_promote(accumulators, arguments, warp, depth, pipeline);
        return at_last();
      }
    }
    constexpr bool uses_registers = has_a_in_registers || has_b_in_registers;
    const GemmArguments& product = arguments.product;
    [[maybe_unused]] const int reader = reader_for(warp, arguments.ring);
    const int turning_k = turning_k_of(arguments, warp, depth, is_last_job);
    ptx::Mbarrier in_use{};
#pragma unroll
    for (auto& sum : accumulators) ptx::leave_undefined(sum);
#pragma unroll 1
    for (int k = 0; k < depth; k += tile_k, pipeline.advance()) {
      pipeline.full().wait(pipeline.phase());
      if (k == turning_k && warp >= 4) ptx::wait_for_other_warpgroup();
      if constexpr (uses_registers) {
        multiply_from_registers<0>(accumulators, product, reader, pipeline, shared, k > 0);
      } else {
        multiply_from_shared(accumulators, warp, pipeline, k > 0);
      }
      if (k == turning_k && warp < 4) ptx::let_other_warpgroup_go();
      ptx::wgmma_wait_group<1>();
      if (k > 0) Pipeline::release(arguments, in_use);
      if constexpr (uses_registers) {
        multiply_from_registers<steps / 2>(accumulators, product, reader, pipeline, shared, true);
        ptx::wgmma_wait_group<1>();
      }
      in_use = pipeline.empty();
      meanwhile();
    }
    at_last();
    ptx::wgmma_wait_group<0>();
    ptx::register_fence(accumulators);
    Pipeline::release(arguments, in_use);
  }
};

}  // namespace cublas_lazy::builtin
