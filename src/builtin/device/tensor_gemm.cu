// GEMM on the tensor cores. Compiled with INPUT and SUM, and with A_ALONG_K and B_ALONG_K for how
// the operands lie in memory. An INPUT of float means TF32.
//
// Two slices of A and B are on their way to shared memory while a third is multiplied.
#include "src/builtin/device/tensor_operand.hpp"

namespace cublas_lazy::builtin {
namespace {

using Input = INPUT;
using Sum = SUM;

constexpr int threads = tensor_threads(sizeof(Sum));
using A = TensorOperand<Input, true, A_ALONG_K, threads>;
using B = TensorOperand<Input, false, B_ALONG_K, threads>;

// A warp's part of the tile, in fragments of 16 lines.
constexpr int warp_rows = 4;
constexpr int warp_columns = tensor_tile / 16 / (threads / 64);
using Sums = Sum[warp_rows][2 * warp_columns][4];

DEVICE int first_row() { return thread_index() / 32 % 2 * warp_rows * 16; }
DEVICE int first_column() { return thread_index() / 64 * warp_columns * 16; }

DEVICE void multiply_slices(Sums& sums, const char* stage) {
#pragma unroll
  for (int step = 0; step < tensor_depth_bytes / 32; ++step) {
    Fragment<Input> of_a[warp_rows];
    Fragment<Input> of_b[warp_columns];
#pragma unroll
    for (int i = 0; i < warp_rows; ++i) of_a[i] = A::fragment(stage, first_row() + i * 16, step);
#pragma unroll
    for (int j = 0; j < warp_columns; ++j)
      of_b[j] = B::fragment(stage + slice_bytes, first_column() + j * 16, step);
#pragma unroll
    for (int j = 0; j < 2 * warp_columns; ++j) {
#pragma unroll
      for (int i = 0; i < warp_rows; ++i) multiply(sums[i][j], of_a[i], of_b[j / 2], j % 2);
    }
  }
}

DEVICE void add_up(Sums& sums, const GemmArguments& arguments, const Tile& tile, Index k,
                   char* shared) {
  A a(arguments, arguments.a, tile.batch, tile.row, tile.rows);
  B b(arguments, arguments.b, tile.batch, tile.column, tile.columns);
  // The first turns only fetch, and the last only multiply.
  constexpr Index lead = Index{tensor_stages - 1} * A::depth;
  int filling = 0;
#pragma unroll 1
  for (Index unfetched = k; unfetched > -lead; unfetched -= A::depth) {
    wait_for_copies<tensor_stages - 2>();
    wait_for_block();
    const int k_left = static_cast<int>(lesser<Index>(unfetched, A::depth));
    a.fetch(shared + filling, k_left);
    b.fetch(shared + filling + slice_bytes, k_left);
    end_group_of_copies();
    filling = filling + 2 * slice_bytes < tensor_shared_bytes ? filling + 2 * slice_bytes : 0;
    if (unfetched <= k - lead) multiply_slices(sums, shared + filling);
  }
}

}  // namespace

extern SHARED char shared[] __attribute__((aligned(128)));

KERNEL(threads, sizeof(Sum) == 4 ? 2 : 1)(const GemmArguments arguments) {
  const Tile tile = tile_of_block<tensor_tile>(arguments);
  Sums sums = {};
  if (const Index k = depth_of<Sum>(arguments); k > 0) add_up(sums, arguments, tile, k, shared);

  constexpr int pitch = tensor_tile + 4;
  constexpr int columns_in_a_pass = sizeof(Sum) == 4 ? tensor_tile : tensor_tile / 2;
  auto* staged = reinterpret_cast<Sum*>(shared);
  const int lane = thread_index() % 32;
#pragma unroll 1
  for (int first = 0; first < tensor_tile; first += columns_in_a_pass) {
    wait_for_block();
    if (const int column = first_column() - first; column >= 0 && column < columns_in_a_pass) {
      Sum* own = &staged[(column + lane % 4 * 2) * pitch + first_row() + lane / 4];
#pragma unroll
      for (int i = 0; i < warp_rows * 2 * warp_columns * 4; ++i) {
        const int down = i / 4 % warp_rows;
        const int across = i / 4 / warp_rows;
        own[(across * 8 + i % 2) * pitch + down * 16 + i % 4 / 2 * 8] = sums[down][across][i % 4];
      }
    }
    wait_for_block();
    write_columns<Input, tensor_tile, threads, Sum>(arguments, tile,
                                                    {staged, pitch, first, 1, columns_in_a_pass});
  }
}

}  // namespace cublas_lazy::builtin
