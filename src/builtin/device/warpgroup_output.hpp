// Writes one warp's sums to C: 16 columns, of which a thread has two neighbours in every 8 rows of
// two. Each warp has its own room in shared memory, so none waits for another.
#pragma once

#include "src/builtin/device/copy_engine.hpp"
#include "src/builtin/device/gemm_output.hpp"

namespace cublas_lazy::builtin {

constexpr int output_box_bytes = output_box_lines * box_line_bytes;
constexpr int output_room_bytes = 2 * output_box_bytes;

/// Which of the warp's columns is the thread's first or second. Those of a B that came through
/// registers are neighbours.
DEVICE int own_column(int lane, int second) {
  return sizeof(INPUT) == 4 && !B_ALONG_K ? lane / 4 * 2 + second : lane / 4 + second * 8;
}

/// Has the cache fetch a tile of C, which is read after the sums are done.
DEVICE void prefetch_output(const GemmArguments& arguments, const Tile& tile, int threads,
                            int element_bytes) {
  if (arguments.c.is_pointer_array) return;
#pragma unroll 1
  for (int column = thread_index() / 2; column < tile.columns; column += threads / 2) {
    const Index start = tile.member_of_c * arguments.c.batch_stride + tile.row +
                        (tile.column + column) * arguments.c.leading_dimension;
    const char* first = static_cast<const char*>(arguments.c.data) + start * element_bytes;
#pragma unroll 1
    for (int byte = thread_index() % 2 * 128; byte < tile.rows * element_bytes; byte += 256)
      asm volatile("prefetch.global.L2 [%0];" ::"l"(first + byte));
  }
}

/// For any C and any beta.
template <class Input, class Sum, int count>
DEVICE void write_by_threads(const Sum (&sums)[count], const GemmArguments& arguments,
                             const Tile& tile, const Scaling<Sum>& scaling, int first_column,
                             char* room) {
  using Output = Staged<Sum, 32, output_box_lines, 40, 32>;
  const int lane = thread_index() % 32;
  Sum* own = reinterpret_cast<Sum*>(room) + (own_column(lane, 0) * Output::pitch + lane % 4 * 2);
#pragma unroll 1
  for (int row = 0; row < tile.rows; row += Output::rows) {
    wait_for_warp();
#pragma unroll
    for (int i = 0; i < count; i += 2) {
      if (i / 16 * Output::rows != row) continue;
      const int place = own_column(0, i / 2 % 2) * Output::pitch + i / 4 % 4 * 8;
      *reinterpret_cast<Pack<Sum, 2>*>(own + place) = {sums[i], sums[i + 1]};
      // Else the compiler indexes the sums at run time, and so keeps them in local memory.
      keep_in_place();
    }
    wait_for_warp();
    write_staged<Input>(arguments, tile, scaling,
                        Output{reinterpret_cast<Sum*>(room), row, first_column});
  }
}

template <class Stored>
DEVICE unsigned two_as(float low, float high) {
  unsigned both = 0;
  if constexpr (__is_same(Stored, Half)) {
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high));
  }
  return both;
}

/// Lays 16 rows down in a box, with the shuffle that the copy engine undoes.
template <class Stored, class Sum>
DEVICE void stage_rows(char* box, int first_byte, const Sum* sums, Sum alpha) {
  const int lane = thread_index() % 32;
  const auto place = [&](int line, int byte) {
    return box + (line * box_line_bytes + ((first_byte + byte) ^ (line % 8 * 16)));
  };
  if constexpr (sizeof(Stored) == 2) {
    const auto two = [&](int i) { return two_as<Stored>(alpha * sums[i], alpha * sums[i + 1]); };
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(
                     shared_address(place(lane % 16, lane / 16 * 16))),
                 "r"(two(0)), "r"(two(2)), "r"(two(4)), "r"(two(6))
                 : "memory");
  } else {
#pragma unroll
    for (int i = 0; i < 8; i += 2) {
      *reinterpret_cast<Pack<Sum, 2>*>(
          place(own_column(lane, i / 2 % 2), i / 4 * 32 + lane % 4 * 8)) = {alpha * sums[i],
                                                                            alpha * sums[i + 1]};
    }
  }
}

/// For beta 0. The warp goes on to its next tile while the last boxes leave.
template <class Stored, class Sum, int count>
DEVICE void write_by_engine(const Sum (&sums)[count], const TensorMap* map, Corner corner,
                            Sum alpha, char* room) {
  constexpr int rows_in_a_box = box_line_bytes / sizeof(Stored);
  constexpr int boxes = 2 * count / rows_in_a_box;
  const bool leads = thread_index() % 32 == 0;
#pragma unroll
  for (int box = 0; box < boxes; ++box, corner.along += rows_in_a_box) {
    char* staged = room + Index{box % 2} * output_box_bytes;
    // After an odd number of boxes, a tile starts in the room where the last one ended.
    if (leads) box == 0 && boxes % 2 == 1 ? wait_for_stores<0>() : wait_for_stores<1>();
    wait_for_warp();
#pragma unroll
    for (int row = 0; row < rows_in_a_box; row += 16)
      stage_rows<Stored>(staged, row * sizeof(Stored), &sums[(box * rows_in_a_box + row) / 2],
                         alpha);
    show_to_copy_engine();
    wait_for_warp();
    if (leads) start_store(map, corner, shared_address(staged));
  }
}

}  // namespace cublas_lazy::builtin
