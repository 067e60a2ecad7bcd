// GEMM for every card. Compiled with INPUT, the type of A and B, with SUM, that of the sums, and
// with a tile of tools/kernels/tiles.py.
//
// Each thread keeps a small part of C in registers. Slices of A and B pass through shared memory,
// and the next is fetched while this one is multiplied. In a small tile, groups of threads share
// each slice out along k.
#include "src/builtin/device/gemm_output.hpp"
#include "src/builtin/device/portable_operand.hpp"

namespace cublas_lazy::builtin {
namespace {

using Input = INPUT;
using Sum = SUM;

constexpr int threads_down = ROWS / OWN_ROWS;
constexpr int threads_across = COLUMNS / OWN_COLUMNS;
constexpr int group_size = threads_down * threads_across;
constexpr int groups = THREADS / group_size;
constexpr int own_depth = DEPTH / groups;

using A = Fetcher<Input, Sum, ROWS, DEPTH, THREADS>;
using B = Fetcher<Input, Sum, COLUMNS, DEPTH, THREADS>;
using Sums = Sum[OWN_COLUMNS][OWN_ROWS];
using Output = Staged<Sum, ROWS, threads_across * 4, A::pitch, THREADS, groups>;

struct Slices {
  A::Slice a;
  B::Slice b;
};

union Room {
  Slices slices[2];
  Sum staged[groups][Output::columns][Output::pitch];
};

// A warp is 8 threads by 4, which reads shared memory with the fewest transactions.
constexpr int lanes_down = lesser(threads_down, 8);
DEVICE int group() { return thread_index() / group_size; }
DEVICE int across() { return thread_index() / lanes_down % threads_across; }
DEVICE int down() {
  return thread_index() % lanes_down +
         thread_index() % group_size / (lanes_down * threads_across) * lanes_down;
}

/// A thread's rows, and its columns, come in fours that are spread evenly over the tile.
DEVICE int own_row(int index) { return (index / 4 * threads_down + down()) * 4 + index % 4; }
DEVICE int own_column(int index) { return (index / 4 * threads_across + across()) * 4 + index % 4; }

/// A thread's numbers for one step along k.
struct Factors {
  Sum of_a[OWN_ROWS];
  Sum of_b[OWN_COLUMNS];

  DEVICE void read(const Slices& slices, int step) {
    const int k = group() * own_depth + step;
#pragma unroll
    for (int i = 0; i < OWN_ROWS; i += 4) A::read(slices.a, k, own_row(i), &of_a[i]);
#pragma unroll
    for (int j = 0; j < OWN_COLUMNS; j += 4) B::read(slices.b, k, own_column(j), &of_b[j]);
  }

  DEVICE void multiply(Sums& sums) {
    using Parts = Planes<Sum>;
    constexpr int parts_of_a = OWN_ROWS * Parts::count;
#pragma unroll
    for (int index = 0; index < parts_of_a * OWN_COLUMNS * Parts::count; ++index) {
      // To and fro, so that each product shares a factor with the one before.
      const int j = index / parts_of_a;
      const int i = j % 2 == 0 ? index % parts_of_a : parts_of_a - 1 - index % parts_of_a;
      const int plane_of_a = i / OWN_ROWS;
      const int plane_of_b = j / OWN_COLUMNS;
      const auto product = Parts::part(of_a[i % OWN_ROWS], plane_of_a) *
                           Parts::part(of_b[j % OWN_COLUMNS], plane_of_b);
      auto& sum = Parts::part(sums[j % OWN_COLUMNS][i % OWN_ROWS], plane_of_a ^ plane_of_b);
      sum = plane_of_a + plane_of_b == 2 ? sum - product : sum + product;
    }
  }
};

/// One by one. A vector store would dictate the sums' registers, and put them in their factors'
/// banks.
template <class Real>
DEVICE void stage(Real& place, Real sum) {
  *static_cast<volatile Real*>(&place) = sum;
}

template <class Real>
DEVICE void stage(Pair<Real>& place, Pair<Real> sum) {
  stage(place.real, sum.real);
  stage(place.imaginary, sum.imaginary);
}

template <class Number>
DEVICE void stage_two(Number* place, Number first, Number second) {
  stage(place[0], first);
  stage(place[1], second);
}

/// Here single stores would meet eight in a bank. Adding -0 changes nothing but the register.
[[maybe_unused]] DEVICE void stage_two(Pair<float>* place, Pair<float> first, Pair<float> second) {
  Pack<float, 4> run{{first.real, first.imaginary, second.real, second.imaginary}};
#pragma unroll
  for (float& part : run.at) asm volatile("add.rn.f32 %0, %0, 0f80000000;" : "+f"(part));
  *reinterpret_cast<Pack<float, 4>*>(place) = run;
}

DEVICE int clamped(Index k_left) { return static_cast<int>(lesser<Index>(k_left, DEPTH)); }

DEVICE void add_up(Sums& sums, const GemmArguments& arguments, const Tile& tile,
                   Slices (&slices)[2]) {
  A a(arguments.a, tile, tile.row, tile.rows);
  B b(arguments.b, tile, tile.column, tile.columns);
  Factors factors[2];
  const auto hand_over = [&](int turn) {
    a.store(slices[turn].a);
    b.store(slices[turn].b);
    wait_for_block();
    factors[0].read(slices[turn], 0);
    keep_in_place();
  };
  Index k_left = tile.depth;
  a.fetch(clamped(k_left));
  b.fetch(clamped(k_left));
  hand_over(0);
#pragma unroll 1
  for (int turn = 0; k_left > 0; turn ^= 1) {
    k_left -= DEPTH;
    a.fetch(clamped(k_left));
    b.fetch(clamped(k_left));
#pragma unroll
    for (int step = 0; step < own_depth; ++step) {
      if (step + 1 < own_depth) factors[(step + 1) % 2].read(slices[turn], step + 1);
      if (step + 1 == own_depth) hand_over(turn ^ 1);
      factors[step % 2].multiply(sums);
    }
  }
}

}  // namespace

KERNEL(THREADS, RESIDENT)(const GemmArguments arguments) {
  alignas(16) SHARED Room room;
  const Tile tile = tile_of_block<ROWS, COLUMNS>(arguments);
  Sums sums = {};
  if (has_sums<Sum>(arguments)) add_up(sums, arguments, tile, room.slices);
  keep_in_place();
  const Scaling<Sum> scaling(arguments);
  if (scaling.changes_nothing()) return;

    // In each pass every thread hands in four of its columns.
#pragma unroll 1
  for (int pass = 0; pass < OWN_COLUMNS / 4; ++pass) {
    wait_for_block();
#pragma unroll
    for (int i = 0; i < OWN_ROWS * OWN_COLUMNS; i += 2) {
      if (const int column = i / OWN_ROWS; column / 4 == pass)
        stage_two(&room.staged[group()][own_column(column % 4)][own_row(i % OWN_ROWS)],
                  sums[column][i % OWN_ROWS], sums[column][i % OWN_ROWS + 1]);
    }
    wait_for_block();
    write_staged<Input>(arguments, tile, scaling,
                        Output{&room.staged[0][0][0], 0, pass * Output::columns});
  }
}

}  // namespace cublas_lazy::builtin
