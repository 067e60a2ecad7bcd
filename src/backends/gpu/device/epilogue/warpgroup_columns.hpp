// The Hopper epilogue for a warp that holds 16 whole columns of the tile. A thread has two of them,
// and in those two neighbours of every 8 rows. Each warp has its own buffer in shared memory, so
// none waits for another.
#pragma once

#include "src/backends/gpu/device/epilogue/staged_columns.hpp"
#include "src/backends/gpu/device/epilogue/unaligned_boxes.hpp"
#include "src/backends/gpu/device/ptx/tma.hpp"
#include "src/backends/gpu/device/ptx/warp.hpp"
#include "src/backends/gpu/device/ptx/wgmma.hpp"

namespace cublas_lazy::builtin {

constexpr int store_box_bytes = store_box_lines * box_line_bytes;
constexpr int warp_buffer_bytes = 2 * store_box_bytes;

template <class Config>
class ColumnEpilogue {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  static constexpr int count = Config::subtile_m / 2;

 public:
  DEVICE ColumnEpilogue(int warp, char* buffer)
      : column_(warp * store_box_lines), buffer_(buffer) {}

  DEVICE void write(Accumulator (&accumulators)[count], const WarpgroupArguments& arguments,
                    const Tile& tile, const Scaling<Accumulator>& scaling, bool is_last_job) {
    const Specialisation how = specialisation();
    if (column_ >= tile.columns) return;
    if (how.is_fused || (!how.is_regular && !equals(scaling.beta, 0)))
      return write_by_threads(accumulators, arguments.product, tile, scaling, column_, buffer_);
    const ptx::Coordinates start{static_cast<int>(tile.row),
                                 static_cast<int>(tile.column + column_),
                                 static_cast<int>(tile.batch_of_c)};
    if (!equals(scaling.alpha, 1)) {
#pragma unroll
      for (Accumulator& sum : accumulators) sum *= scaling.alpha;
    }
    if (how.has_aux) {
      with_type_of_c<Input, Accumulator>(arguments.product, [&](auto stored) {
        write_by_tma<decltype(stored)>(accumulators, &ptx::tensor_maps()->aux, start);
      });
    }
    activate(accumulators);
    with_type_of_c<Input, Accumulator>(arguments.product, [&](auto stored) {
      if constexpr (held_boxes > 0 && sizeof stored == 2) {
        if (may_hold() && !is_last_job) return hold<decltype(stored)>(accumulators, start);
      }
      write_boxes<decltype(stored)>(accumulators, arguments, tile, start);
    });
  }

  /// Stores one of the boxes that the last tile has left in registers, if any is left.
  DEVICE void store_held_box() {
    if constexpr (held_boxes > 0) {
      if (!may_hold() || boxes_left_ == 0) return;
      char* box = free_box();
      stage_pairs(box, held_);
      store_by_tma(box, &ptx::tensor_maps()->c, next_held_);
      next_held_.row += 2 * 2 * pairs_in_a_box;
      --boxes_left_;
#pragma unroll
      for (int i = pairs_in_a_box; i < held_boxes * pairs_in_a_box; ++i) {
        if (i < (held_boxes - first_held()) * pairs_in_a_box) held_[i - pairs_in_a_box] = held_[i];
      }
    }
  }

  DEVICE void store_held_boxes() {
#pragma unroll 1
    while (may_hold() && boxes_left_ > 0) store_held_box();
#pragma unroll
    for (unsigned& pair : held_) ptx::leave_undefined(pair);
  }

 private:
  /// A tall tile of 16-bit numbers waits in registers for the next one's mainloop, so that the
  /// tensor cores need not wait for its stores.
  static constexpr int pairs_in_a_box = 16;
  static constexpr int held_boxes =
      (sizeof(Input) == 2 || __is_same(Input, Fp8)) && count >= 96 ? count / 32 : 0;

  /// Promoted sums need those registers.
  DEVICE static bool may_hold() {
    const Specialisation how = specialisation();
    return held_boxes > 0 && how.is_regular && !how.promotes_sums &&
           static_cast<Type>(how.d_type) != Type::f32;
  }

  /// A bias takes registers too, so with one the first boxes go at once.
  static constexpr int unheld_with_bias = 2;
  DEVICE static int first_held() { return specialisation().has_bias ? unheld_with_bias : 0; }

  DEVICE static void activate(Accumulator (&accumulators)[count]) {
    if constexpr (__is_same(Accumulator, float)) {
      const auto activation = static_cast<Activation>(specialisation().activation);
      if (activation == Activation::relu) {
#pragma unroll
        for (float& sum : accumulators) sum = passes_relu(sum) ? sum : 0;
      } else if (activation == Activation::gelu) {
#pragma unroll
        for (float& sum : accumulators) sum = Gelu<float, fast_logistic>::of(sum);
      }
    }
  }

  /// Which of the warp's columns is the thread's first or second. They are neighbours where B came
  /// through registers.
  DEVICE static int own_column(int lane, int second) {
    return sizeof(Input) == 4 && !Config::b_is_k_major ? lane / 4 * 2 + second
                                                       : lane / 4 + second * 8;
  }

  /// For any beta, and for the fused epilogue.
  DEVICE static void write_by_threads(const Accumulator (&accumulators)[count],
                                      const GemmArguments& arguments, const Tile& tile,
                                      const Scaling<Accumulator>& scaling, int first_column,
                                      char* buffer) {
    using Rectangle = Staged<Accumulator, 32, store_box_lines, 40, 32>;
    const int lane = thread_index() % 32;
    Accumulator* own = reinterpret_cast<Accumulator*>(buffer) +
                       (own_column(lane, 0) * Rectangle::pitch + lane % 4 * 2);
    write_columns_staged<Input, Rectangle, count, 2>(
        arguments, tile, scaling, first_column, reinterpret_cast<Accumulator*>(buffer), [&](int i) {
          const int place = own_column(0, i / 2 % 2) * Rectangle::pitch + i / 4 % 4 * 8;
          *reinterpret_cast<Vector<Accumulator, 2>*>(own + place) = {accumulators[i],
                                                                     accumulators[i + 1]};
        });
  }

  DEVICE static char* place_in(char* box, int line, int byte) {
    return box + offset_in_box(line, byte);
  }

  DEVICE static void stage_pairs(char* box, const unsigned* pairs) {
    const int lane = thread_index() % 32;
#pragma unroll
    for (int i = 0; i < pairs_in_a_box; i += 4)
      ptx::stmatrix_x4(ptx::shared_address(place_in(box, lane % 16, i * 8 + lane / 16 * 16)),
                       pairs[i], pairs[i + 1], pairs[i + 2], pairs[i + 3]);
  }

  template <class Stored>
  DEVICE static void narrow(unsigned* pairs, const Accumulator* sums) {
    constexpr auto narrowed = __is_same(Stored, Half) ? ptx::f32_to_f16x2 : ptx::f32_to_bf16x2;
#pragma unroll
    for (Index i = 0; i < pairs_in_a_box; ++i) pairs[i] = narrowed(sums[2 * i], sums[2 * i + 1]);
  }

  template <class Stored>
  DEVICE static void stage(char* box, const Accumulator* sums) {
    if constexpr (sizeof(Stored) == 2) {
      unsigned pairs[pairs_in_a_box];
      narrow<Stored>(pairs, sums);
      stage_pairs(box, pairs);
    } else {
      const int lane = thread_index() % 32;
#pragma unroll
      for (int i = 0; i < 16; i += 2) {
        *reinterpret_cast<Vector<Accumulator, 2>*>(place_in(
            box, own_column(lane, i / 2 % 2), i / 4 * 32 + lane % 4 * 8)) = {sums[i], sums[i + 1]};
      }
    }
  }

  /// The half of the buffer that was not used last.
  DEVICE char* free_box() {
    ptx::tma_store_wait<1>();
    ptx::sync_warp();
    return buffer_ + (half_ ^= store_box_bytes);
  }

  /// The warp goes on to its next tile while the last stores run.
  DEVICE static void store_by_tma(const char* box, const TensorMap* map, ptx::Coordinates start) {
    ptx::fence_async_proxy();
    ptx::sync_warp();
    if (ptx::is_elected()) ptx::tma_store(map, start, ptx::shared_address(box));
  }

  template <class Stored>
  static constexpr int boxes_of = (sizeof(Stored) * 2 * count - 1) / box_line_bytes + 1;

  /// Calls `store` with each box and its first row. A last box that would reach past the tile
  /// overlaps the one before it.
  template <class Stored, int boxes, class Store>
  DEVICE void stage_boxes(const Accumulator (&accumulators)[count], Store store) {
    constexpr int in_a_box = box_line_bytes / sizeof(Stored) / 2;
    unrolled<boxes>([&](auto number) {
      constexpr int first = minimum(number * in_a_box, count - in_a_box);
      char* box = free_box();
      stage<Stored>(box, &accumulators[first]);
      store(box, 2 * first);
    });
  }

  template <class Stored, int boxes = boxes_of<Stored>>
  DEVICE void write_by_tma(const Accumulator (&accumulators)[count], const TensorMap* map,
                           ptx::Coordinates start) {
    stage_boxes<Stored, boxes>(accumulators, [&](char* box, int row) {
      store_by_tma(box, map, {start.row + row, start.column, start.batch});
    });
  }

  /// For any C, and beta 0.
  template <class Stored>
  DEVICE void write_boxes(const Accumulator (&accumulators)[count],
                          const WarpgroupArguments& arguments, const Tile& tile,
                          ptx::Coordinates start) {
    if (specialisation().is_regular || arguments.has_map_of_c)
      return write_by_tma<Stored>(accumulators, &ptx::tensor_maps()->c, start);
    UnalignedBoxes<Stored, Config::tile_m> boxes(arguments.product.c, tile, column_);
    stage_boxes<Stored, boxes_of<Stored>>(accumulators,
                                          [&](char* box, int row) { boxes.store(box, row); });
    boxes.finish();
  }

  template <class Stored>
  DEVICE void hold(const Accumulator (&accumulators)[count], ptx::Coordinates start) {
    const auto hold_from = [&](auto first) {
      write_by_tma<Stored, first>(accumulators, &ptx::tensor_maps()->c, start);
#pragma unroll
      for (Index box = first; box < held_boxes; ++box)
        narrow<Stored>(&held_[(box - first) * pairs_in_a_box],
                       &accumulators[box * 2 * pairs_in_a_box]);
      next_held_ = {start.row + first * 4 * pairs_in_a_box, start.column, start.batch};
      boxes_left_ = held_boxes - first;
    };
    first_held() > 0 ? hold_from(Constant<unheld_with_bias>{}) : hold_from(Constant<0>{});
  }

  int column_;  ///< The warp's first, in the tile.
  char* buffer_;
  int half_ = 0;
  int boxes_left_ = 0;
  ptx::Coordinates next_held_{};
  unsigned held_[maximum(held_boxes * pairs_in_a_box, 1)] = {};
};

}  // namespace cublas_lazy::builtin
