// GEMM on the tensor cores, warp by warp. Compiled with INPUT and SUM, with A_ALONG_K and B_ALONG_K
// for how the operands lie in memory, and with a tile of tools/kernels/tiles.py. Floats in
// INPUT mean TF32.
//
// Later slices of A and B are on their way to shared memory, and the next step's fragments to
// registers, while one step is multiplied.
#include "src/builtin/device/gemm_output.hpp"
#include "src/builtin/device/tensor_operand.hpp"

namespace cublas_lazy::builtin {
namespace {

using Input = INPUT;
using Sum = SUM;
using A = TensorOperand<Input, true, A_ALONG_K, ROWS, DEPTH, THREADS>;
using B = TensorOperand<Input, false, B_ALONG_K, COLUMNS, DEPTH, THREADS>;

constexpr int stage_bytes = A::slice_bytes + B::slice_bytes;
constexpr int steps = DEPTH / A::step_depth;
static_assert(steps % 2 == 0);

// A warp's part of the tile, in fragments of 16 lines.
constexpr int fragments_down = OWN_ROWS / 16;
constexpr int fragments_across = OWN_COLUMNS / 16;
using Sums = Sum[fragments_down][2 * fragments_across][4];

DEVICE int first_row() { return thread_index() / 32 % (ROWS / OWN_ROWS) * OWN_ROWS; }
DEVICE int first_column() { return thread_index() / 32 / (ROWS / OWN_ROWS) * OWN_COLUMNS; }

struct Factors {
  Fragment<Input> of_a[fragments_down];
  Fragment<Input> of_b[fragments_across];

  DEVICE void read(const A& a, const B& b, const char* stage, int step) {
#pragma unroll
    for (int i = 0; i < fragments_down; ++i)
      of_a[i] = a.fragment(stage, first_row() + i * 16, step);
#pragma unroll
    for (int j = 0; j < fragments_across; ++j)
      of_b[j] = b.fragment(stage + A::slice_bytes, first_column() + j * 16, step);
  }

  DEVICE void add_to(Sums& sums) const {
#pragma unroll
    for (int j = 0; j < 2 * fragments_across; ++j) {
#pragma unroll
      for (int i = 0; i < fragments_down; ++i) multiply(sums[i][j], of_a[i], of_b[j / 2], j % 2);
    }
  }
};

/// A short sum touches only the stages that it fills, so its launch needs no room for the others.
DEVICE void add_up(Sums& sums, const GemmArguments& arguments, const Tile& tile, char* shared) {
  A a(arguments.a, tile, tile.row, tile.rows);
  B b(arguments.b, tile, tile.column, tile.columns);
  Factors factors[2];
  constexpr Index lead = Index{STAGES - 1} * DEPTH;
  int stage = 0;
#pragma unroll 1
  for (Index unfetched = tile.depth; unfetched > -lead; unfetched -= DEPTH) {
    const int k_left = static_cast<int>(lesser<Index>(unfetched, DEPTH + 1));
    a.fetch(shared + stage, k_left);
    b.fetch(shared + stage + A::slice_bytes, k_left);
    end_group_of_copies();
    stage = stage + stage_bytes < STAGES * stage_bytes ? stage + stage_bytes : 0;
    const auto start_next_slice = [&] {
      wait_for_copies<STAGES - 2>();
      wait_for_block();
      const bool wraps = stage + stage_bytes == STAGES * stage_bytes || unfetched + lead <= DEPTH;
      factors[0].read(a, b, shared + (wraps ? 0 : stage + stage_bytes), 0);
    };
    // The first turns only fetch.
    if (unfetched + lead > tile.depth) {
      if (stage == (STAGES - 1) * stage_bytes) start_next_slice();
      continue;
    }
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      if (step + 1 < steps) factors[(step + 1) % 2].read(a, b, shared + stage, step + 1);
      if (step + 1 == steps) start_next_slice();
      factors[step % 2].add_to(sums);
    }
  }
}

}  // namespace

extern SHARED char shared[] __attribute__((aligned(128)));

KERNEL(THREADS, RESIDENT)(const GemmArguments arguments) {
  const Tile tile = tile_of_block<ROWS, COLUMNS>(arguments);
  Sums sums = {};
  wait_for_turn();
  if (has_sums<Sum>(arguments)) add_up(sums, arguments, tile, shared);
  const Scaling<Sum> scaling(arguments);
  if (scaling.changes_nothing()) return;

  using Output = Staged<Sum, ROWS, COLUMNS, ROWS + 16 / sizeof(Sum), THREADS>;
  static_assert(sizeof(Sum) * Output::pitch * COLUMNS == OTHER_BYTES);
  auto* staged = reinterpret_cast<Sum*>(shared);
  const int lane = thread_index() % 32;
  Sum* own = &staged[(first_column() + lane % 4 * 2) * Output::pitch + first_row() + lane / 4];
  wait_for_block();
#pragma unroll
  for (int i = 0; i < fragments_down * 2 * fragments_across * 4; ++i) {
    const int down = i / 4 % fragments_down;
    const int across = i / 4 / fragments_down;
    own[(across * 8 + i % 2) * Output::pitch + down * 16 + i % 4 / 2 * 8] =
        sums[down][across][i % 4];
  }
  wait_for_block();
  write_staged<Input>(arguments, tile, scaling, Output{staged, 0, 0});
}

}  // namespace cublas_lazy::builtin
