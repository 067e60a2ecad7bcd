// The warp-specialised pipeline of Hopper. A producer thread fills a ring of stages by TMA, and
// consumer warps multiply them. Each stage has a `full` and an `empty` barrier.
#pragma once

#include "src/backends/gpu/device/ptx/tma.hpp"
#include "src/backends/gpu/device/ptx/warp.hpp"
#include "src/backends/gpu/device/scheduler/persistent.hpp"

namespace cublas_lazy::builtin {

/// `buffer_bytes` of shared memory for each consumer warp lie between the stages and the barriers.
template <class Config, int its_consumer_warps, int buffer_bytes>
struct TmaRing {
  using Input = typename Config::Input;
  static constexpr int consumer_warps = its_consumer_warps;
  static constexpr int tile_k = Config::tile_k;
  static constexpr int barrier_pair_bytes = 16;
  static_assert(tile_k * sizeof(Input) == box_line_bytes);
  static_assert(consumer_warps * buffer_bytes + most_stages * barrier_pair_bytes ==
                Config::epilogue_bytes);

  /// A stage of the ring, and the phase of its barriers.
  class State {
   public:
    DEVICE State(const Ring& ring, const char* shared)
        : shared_(ptx::shared_address(shared)),
          a_bytes_(ring.input_bytes[0]),
          stage_bytes_(a_bytes_ + ring.input_bytes[1]),
          ring_bytes_(ring.stages * stage_bytes_),
          barriers_(shared_ + ring_bytes_ + consumer_warps * buffer_bytes),
          full_(barriers_) {}

    DEVICE int buffers_start() const { return ring_bytes_; }
    DEVICE int offset_of(int input) const { return offset_ + input * a_bytes_; }
    DEVICE ptx::SharedAddress address_of(int input) const { return shared_ + offset_of(input); }
    DEVICE ptx::Mbarrier full() const { return {full_}; }
    DEVICE ptx::Mbarrier empty() const { return {full_ + 8}; }
    DEVICE int phase() const { return phase_; }

    DEVICE void advance() {
      const bool wraps = offset_ + stage_bytes_ == ring_bytes_;
      offset_ = wraps ? 0 : offset_ + stage_bytes_;
      full_ = wraps ? barriers_ : full_ + barrier_pair_bytes;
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

  DEVICE static bool is_producer(int warp) { return warp == consumer_warps && ptx::is_elected(); }

  template <int input>
  DEVICE static bool has_edge_map(const Ring& ring) {
    return !Config::is_f64 && (input == 0 ? Config::a_is_k_major : Config::b_is_k_major) &&
           ring.edge_bytes[input] != ring.input_bytes[input];
  }

  DEVICE static void init_barriers(const WarpgroupArguments& arguments, int warp,
                                   const State& pipeline) {
    if (is_producer(warp)) {
      ptx::prefetch_tensor_map(&ptx::tensor_maps()->a);
      ptx::prefetch_tensor_map(&ptx::tensor_maps()->b);
      if (has_edge_map<0>(arguments.ring)) ptx::prefetch_tensor_map(&ptx::tensor_maps()->edges[0]);
      if (has_edge_map<1>(arguments.ring)) ptx::prefetch_tensor_map(&ptx::tensor_maps()->edges[1]);
      if (arguments.has_map_of_c) ptx::prefetch_tensor_map(&ptx::tensor_maps()->c);
    }
    if (const int stage = thread_index(); stage < arguments.ring.stages) {
      ptx::Mbarrier{pipeline.full().address + stage * barrier_pair_bytes}.init(1);
      ptx::Mbarrier{pipeline.empty().address + stage * barrier_pair_bytes}.init(
          consumer_warps << log2_of_cluster(arguments));
      ptx::fence_mbarrier_init();
      ptx::fence_async_proxy();
    }
    arguments.pairing != Pairing::none ? ptx::arrive_in_cluster() : ptx::sync_threads();
  }

  /// Before their first use. A pair's barrier is slow, so its threads do other work meanwhile.
  DEVICE static void wait_for_barriers(const WarpgroupArguments& arguments) {
    if (arguments.pairing != Pairing::none) ptx::wait_for_cluster();
  }

  /// The boxes of one input that this block loads. A K-major slice is one box, and another has one
  /// for each 128 bytes of lines. Of a shared input, each block loads half of every box.
  template <int input>
  class Boxes {
   public:
    DEVICE Boxes(const WarpgroupArguments& arguments, const GemmMatrix& matrix, const Tile& tile,
                 bool is_mirror = false)
        : map_(has_edge_map<input>(arguments.ring) && lines_of(tile) < side
                   ? &ptx::tensor_maps()->edges[input]
               : input == 1 ? &ptx::tensor_maps()->b
               : is_mirror  ? &ptx::tensor_maps()->aux
                            : &ptx::tensor_maps()->a),
          is_k_major_(Config::is_f64 ? matrix.is_k_major != is_mirror
                      : input == 0   ? Config::a_is_k_major
                                     : Config::b_is_k_major),
          is_shared_(!Config::is_f64 &&
                     arguments.pairing == (input == 0 ? Pairing::shares_a : Pairing::shares_b)),
          bytes_(Config::is_f64 || lines_of(tile) == side ? arguments.ring.input_bytes[input]
                 : lines_of(tile) > 0                     ? arguments.ring.edge_bytes[input]
                                                          : 0),
          box_bytes_(is_k_major_ ? bytes_ : tile_k * box_line_bytes),
          first_byte_(is_shared_ ? ptx::rank_in_cluster() * box_bytes_ / 2 : 0) {
      const auto line = static_cast<int>(input == 0 ? tile.row : tile.column);
      const auto k = static_cast<int>(tile.first_k);
      next_ = {(is_k_major_ ? k : line) * words,
               (is_k_major_ ? line : k) + first_byte_ / box_line_bytes,
               matrix.batch_stride == 0 ? 0 : static_cast<int>(tile.batch)};
    }

    /// Of a slice, with the neighbour's share. A pair's second block may lie past the edge.
    DEVICE int bytes() const { return bytes_; }

    DEVICE void load_next_slice(const State& pipeline) {
      constexpr int boxes = maximum(side / tile_k, 1);
#pragma unroll
      for (int box = 0; box < boxes; ++box) {
        if (box == 0 ? !Config::is_f64 && bytes_ == 0 : is_k_major_ || box * box_bytes_ >= bytes_)
          break;
        ptx::tma_load(pipeline.address_of(input) + first_byte_ + box * box_bytes_, map_,
                      {next_.row + box * tile_k * words, next_.column, next_.batch},
                      pipeline.full(), is_shared_);
      }
      next_.row += is_k_major_ ? tile_k * words : 0;
      next_.column += is_k_major_ ? 0 : tile_k;
    }

   private:
    static constexpr int side = input == 0 ? Config::tile_m : Config::tile_n;
    DEVICE static int lines_of(const Tile& tile) { return input == 0 ? tile.rows : tile.columns; }

    /// A map counts wider elements in 32-bit words.
    static constexpr int words = maximum<int>(sizeof(Input) / 4, 1);
    const TensorMap* map_;
    bool is_k_major_;
    bool is_shared_;
    int bytes_;
    int box_bytes_;
    int first_byte_;
    ptx::Coordinates next_;
  };

  DEVICE static void load_slices(const WarpgroupArguments& arguments, const Tile& tile,
                                 bool is_mirror, State& pipeline) {
    Boxes<0> a(arguments, arguments.product.a, tile, is_mirror);
    Boxes<1> b(arguments, arguments.product.b, tile);
    ptx::wait_for_prior_grid();
#pragma unroll 1
    for (auto left = static_cast<int>(tile.depth); left > 0; left -= tile_k, pipeline.advance()) {
      pipeline.empty().wait(pipeline.phase() ^ 1);
      pipeline.full().arrive_expecting(a.bytes() + b.bytes());
      a.load_next_slice(pipeline);
      b.load_next_slice(pipeline);
    }
  }

  DEVICE static void produce(const WarpgroupArguments& arguments, const Tile& tile,
                             State& pipeline) {
    if (!has_structured_a<Config>()) return load_slices(arguments, tile, false, pipeline);
    for_each_segment<Config>(arguments.product.a_structure, tile, [&](const Segment& segment) {
      load_slices(arguments, segment.tile, segment.is_mirror, pipeline);
    });
  }

  /// A block must not exit while its neighbour may still arrive at its barriers. The cluster's own
  /// barrier would not do, since it can overtake those arrivals.
  DEVICE static void wait_for_neighbour(const WarpgroupArguments& arguments, State& pipeline) {
    if (arguments.pairing == Pairing::none) return;
#pragma unroll 1
    for (int left = arguments.ring.stages; left > 0; --left, pipeline.advance())
      pipeline.empty().wait(pipeline.phase() ^ 1);
  }

  /// For a warp that has nothing to multiply.
  DEVICE static void pass_over(const WarpgroupArguments& arguments, int depth, State& pipeline) {
#pragma unroll 1
    for (; depth > 0; depth -= tile_k, pipeline.advance()) {
      pipeline.full().wait(pipeline.phase());
      ptx::sync_warp();
      release(arguments, pipeline.empty());
    }
  }

  /// Tells every producer of the cluster that this warp is done with a stage.
  DEVICE static void release(const WarpgroupArguments& arguments, ptx::Mbarrier empty) {
    const int lane = thread_index() % 32;
    if (lane <= log2_of_cluster(arguments)) empty.arrive_in(lane);
  }
};

}  // namespace cublas_lazy::builtin
