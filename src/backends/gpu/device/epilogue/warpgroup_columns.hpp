// The Hopper epilogue for a warp that holds 16 whole columns of the tile. A thread has two of them,
// and in those two neighbours of every 8 rows. Each warp has its own buffer in shared memory, so
// none waits for another.
#pragma once

#include "src/backends/gpu/device/epilogue/staged.hpp"
#include "src/backends/gpu/device/ptx/tma.hpp"
#include "src/backends/gpu/device/ptx/warp.hpp"

namespace cublas_lazy::builtin {

constexpr int store_box_bytes = store_box_lines * box_line_bytes;
constexpr int warp_buffer_bytes = 2 * store_box_bytes;

template <class Config>
struct ColumnEpilogue {
  using Input = typename Config::Input;
  using Accumulator = typename Config::Accumulator;
  static constexpr int count = Config::subtile_m / 2;

  /// Which of the warp's columns is the thread's first or second. They are neighbours where B came
  /// through registers.
  DEVICE static int own_column(int lane, int second) {
    return sizeof(Input) == 4 && !Config::b_is_k_major ? lane / 4 * 2 + second
                                                       : lane / 4 + second * 8;
  }

  /// For any C and any beta.
  DEVICE static void write_by_threads(const Accumulator (&accumulators)[count],
                                      const GemmArguments& arguments, const Tile& tile,
                                      const Scaling<Accumulator>& scaling, int first_column,
                                      char* buffer) {
    using Rectangle = Staged<Accumulator, 32, store_box_lines, 40, 32>;
    const int lane = thread_index() % 32;
    Accumulator* own = reinterpret_cast<Accumulator*>(buffer) +
                       (own_column(lane, 0) * Rectangle::pitch + lane % 4 * 2);
#pragma unroll 1
    for (int row = 0; row < tile.rows; row += Rectangle::rows) {
      ptx::sync_warp();
#pragma unroll
      for (int i = 0; i < count; i += 2) {
        if (i / 16 * Rectangle::rows != row) continue;
        const int place = own_column(0, i / 2 % 2) * Rectangle::pitch + i / 4 % 4 * 8;
        *reinterpret_cast<Vector<Accumulator, 2>*>(own + place) = {accumulators[i],
                                                                   accumulators[i + 1]};
        // Or the compiler indexes the accumulators at run time, which puts them in local memory.
        ptx::compiler_fence();
      }
      ptx::sync_warp();
      write_staged<Input>(arguments, tile, scaling,
                          Rectangle{reinterpret_cast<Accumulator*>(buffer), row, first_column});
    }
  }

  /// Puts 16 rows into a box, with the 128-byte swizzle that the TMA store undoes.
  template <class Stored>
  DEVICE static void stage_rows(char* box, int first_byte, const Accumulator* accumulators,
                                Accumulator alpha) {
    const int lane = thread_index() % 32;
    const auto swizzled = [&](int line, int byte) {
      return box + (line * box_line_bytes + ((first_byte + byte) ^ (line % 8 * 16)));
    };
    if constexpr (sizeof(Stored) == 2) {
      constexpr auto narrowed = __is_same(Stored, Half) ? ptx::f32_to_f16x2 : ptx::f32_to_bf16x2;
      const auto two = [&](int i) {
        return narrowed(alpha * accumulators[i], alpha * accumulators[i + 1]);
      };
      ptx::stmatrix_x4(ptx::shared_address(swizzled(lane % 16, lane / 16 * 16)), two(0), two(2),
                       two(4), two(6));
    } else {
#pragma unroll
      for (int i = 0; i < 8; i += 2) {
        *reinterpret_cast<Vector<Accumulator, 2>*>(
            swizzled(own_column(lane, i / 2 % 2), i / 4 * 32 + lane % 4 * 8)) = {
            alpha * accumulators[i], alpha * accumulators[i + 1]};
      }
    }
  }

  /// For beta 0. The warp goes on to its next tile while the last stores run.
  template <class Stored>
  DEVICE static void write_by_tma(const Accumulator (&accumulators)[count], const TensorMap* map,
                                  ptx::Coordinates start, Accumulator alpha, char* buffer) {
    constexpr int rows_in_a_box = box_line_bytes / sizeof(Stored);
    constexpr int boxes = 2 * count / rows_in_a_box;
    const bool is_leader = thread_index() % 32 == 0;
#pragma unroll
    for (int box = 0; box < boxes; ++box, start.row += rows_in_a_box) {
      char* staged = buffer + Index{box % 2} * store_box_bytes;
      // With an odd number of boxes, a tile starts in the half of the buffer that was used last.
      if (is_leader)
        box == 0 && boxes % 2 == 1 ? ptx::tma_store_wait<0>() : ptx::tma_store_wait<1>();
      ptx::sync_warp();
#pragma unroll
      for (int row = 0; row < rows_in_a_box; row += 16)
        stage_rows<Stored>(staged, row * sizeof(Stored),
                           &accumulators[(box * rows_in_a_box + row) / 2], alpha);
      ptx::fence_async_proxy();
      ptx::sync_warp();
      if (is_leader) ptx::tma_store(map, start, ptx::shared_address(staged));
    }
  }

  DEVICE static void write(const Accumulator (&accumulators)[count],
                           const WarpgroupArguments& arguments, const Tile& tile,
                           const Scaling<Accumulator>& scaling, int warp, char* buffer) {
    const int column = warp * store_box_lines;
    if (column >= tile.columns) return;
    if (specialisation().is_fused || !arguments.has_map_of_c || !equals(scaling.beta, 0))
      return write_by_threads(accumulators, arguments.product, tile, scaling, column, buffer);
    const ptx::Coordinates start{static_cast<int>(tile.row), static_cast<int>(tile.column + column),
                                 static_cast<int>(tile.batch_of_c)};
    const TensorMap* map = &ptx::grid_constant<WarpgroupArguments>()->c;
    with_type_of_c<Input, Accumulator>(arguments.product, [&](auto stored) {
      write_by_tma<decltype(stored)>(accumulators, map, start, scaling.alpha, buffer);
    });
  }
};

}  // namespace cublas_lazy::builtin
