// GEMM for every card. Compiled with INPUT, the type of A and B, and SUM, that of the sums.
//
// Each thread keeps a small part of C in registers. Slices of A and B pass through shared memory,
// and the next is fetched while this one is multiplied.
#include "src/builtin/device/gemm_block.hpp"

namespace cublas_lazy::builtin {
namespace {

using Input = INPUT;
using Sum = SUM;

constexpr int side = portable_tile(sizeof(Sum));
constexpr int threads = portable_threads;
constexpr int threads_across = 16;
constexpr int threads_down = threads / threads_across;
constexpr int own_rows = side / threads_down;
constexpr int own_columns = side / threads_across;
constexpr int depth = 8;
constexpr int pitch = side + 4;  ///< Spreads a transposing store over the banks.

template <class Element, int count>
struct alignas(sizeof(Element) * count < 16 ? sizeof(Element) * count : 16) Pack {
  Element at[count];
};

using Slice = Sum[depth][pitch];

/// Else the compiler merges the accesses before this with those of another branch, which splits
/// vectors and moves a prefetch to where it is needed.
DEVICE void keep_in_place() { asm volatile("" ::: "memory"); }

/// Brings one operand's slices in, whichever way it lies in memory.
class Fetcher {
 public:
  DEVICE Fetcher(const GemmArguments& arguments, const GemmMatrix& matrix, Index batch,
                 Index first_line, int lines)
      : runs_along_k_(matrix.runs_along_k),
        is_conjugated_(matrix.is_conjugated),
        lines_(lines),
        leading_(matrix.leading_dimension) {
    const Input* start =
        matrix_of<Input>(arguments, matrix, batch) + first_line * (runs_along_k_ ? leading_ : 1);
    next_ = start + own_run(0) * leading_ + own_start();
    is_whole_ = lines == side && is_aligned<alignof(Run)>(start, leading_ * Index{sizeof(Input)});
  }

  /// `k_left` counts from the start of this slice. What lies past an edge is zero.
  DEVICE void fetch(int k_left) {
    const Index apart = (own_run(1) - own_run(0)) * leading_;
    if (is_whole_ && k_left >= depth) {
#pragma unroll
      for (int pass = 0; pass < passes; ++pass)
        held_[pass] = *reinterpret_cast<const Run*>(next_ + pass * apart);
      keep_in_place();
    } else {
      const int room = (runs_along_k_ ? k_left : lines_) - own_start();
      const int runs = runs_along_k_ ? lines_ : k_left;
#pragma unroll
      for (int i = 0; i < passes * run_length; ++i) {
        const int pass = i / run_length;
        const bool is_inside = own_run(pass) < runs && i % run_length < room;
        held_[pass].at[i % run_length] = is_inside ? next_[pass * apart + i % run_length] : Input{};
      }
    }
    next_ += runs_along_k_ ? depth : depth * leading_;
  }

  DEVICE void store(Slice& slice) const {
    Pack<Sum, run_length> sums[passes];
#pragma unroll
    for (int i = 0; i < passes * run_length; ++i) {
      sums[i / run_length].at[i % run_length] =
          conjugated_if(is_conjugated_, as_sum<Sum>(held_[i / run_length].at[i % run_length]));
    }
    if (runs_along_k_) {
#pragma unroll
      for (int i = 0; i < passes * run_length; ++i) {
        slice[own_start() + i % run_length][own_run(i / run_length)] =
            sums[i / run_length].at[i % run_length];
      }
    } else {
#pragma unroll
      for (int pass = 0; pass < passes; ++pass) {
        *reinterpret_cast<Pack<Sum, run_length>*>(&slice[own_run(pass)][own_start()]) = sums[pass];
      }
      keep_in_place();
    }
  }

 private:
  static constexpr int run_length = sizeof(Sum) == 4 ? 4 : 2;
  static constexpr int passes = side * depth / threads / run_length;
  using Run = Pack<Input, run_length>;  ///< Neighbours in memory.

  /// Which column of the stored matrix a thread reads in a pass, and from which row of it.
  DEVICE int own_run(int pass) const {
    constexpr int of_k = depth / run_length;
    constexpr int of_lines = side / run_length;
    return runs_along_k_ ? thread_index() / of_k + pass * (threads / of_k)
                         : thread_index() / of_lines + pass * (threads / of_lines);
  }
  DEVICE int own_start() const {
    return thread_index() * run_length & ((runs_along_k_ ? depth : side) - 1);
  }

  bool runs_along_k_;
  bool is_conjugated_;
  int lines_;
  Index leading_;
  Run held_[passes]{};
  const Input* next_;
  bool is_whole_;
};

// A warp is 8 threads by 4, which reads shared memory with the fewest transactions.
DEVICE int down() { return thread_index() / 32 % (threads_down / 8) * 8 + thread_index() % 8; }
DEVICE int across() {
  return thread_index() / 32 / (threads_down / 8) * 4 + thread_index() % 32 / 8;
}

/// A thread's rows, and its columns, come in fours that are spread evenly over the tile.
template <int count>
DEVICE int own_line(int position, int index) {
  return index / 4 * (side / count * 4) + position * 4 + index % 4;
}

/// A thread's numbers for one step along k.
struct Factors {
  Pack<Sum, 4> of_a[own_rows / 4];
  Pack<Sum, 4> of_b[own_columns / 4];

  DEVICE void read(const Slice (&slices)[2], int k) {
#pragma unroll
    for (int i = 0; i < own_rows / 4; ++i)
      of_a[i] =
          *reinterpret_cast<const Pack<Sum, 4>*>(&slices[0][k][own_line<own_rows>(down(), i * 4)]);
#pragma unroll
    for (int j = 0; j < own_columns / 4; ++j)
      of_b[j] = *reinterpret_cast<const Pack<Sum, 4>*>(
          &slices[1][k][own_line<own_columns>(across(), j * 4)]);
  }

  DEVICE void multiply(Sum (&sums)[own_columns][own_rows]) const {
#pragma unroll
    for (int index = 0; index < own_rows * own_columns; ++index) {
      // To and fro, so that each product shares a factor with the one before.
      const int j = index / own_rows;
      const int i = j % 2 == 0 ? index % own_rows : own_rows - 1 - index % own_rows;
      sums[j][i] = sums[j][i] + of_a[i / 4].at[i % 4] * of_b[j / 4].at[j % 4];
    }
  }
};

/// One by one. A vector store would dictate the sums' registers, and put them in their factors'
/// banks.
template <class Number>
DEVICE void stage(Number& place, Number sum) {
  if constexpr (sizeof(Number) == 4) {
    *static_cast<volatile Number*>(&place) = sum;
  } else {
    place = sum;
  }
}

DEVICE int clamped(Index k_left) { return static_cast<int>(lesser<Index>(k_left, depth)); }

DEVICE void add_up(Sum (&sums)[own_columns][own_rows], const GemmArguments& arguments,
                   const Tile& tile, Index k_left, Slice (&slices)[2][2]) {
  Fetcher a(arguments, arguments.a, tile.batch, tile.row, tile.rows);
  Fetcher b(arguments, arguments.b, tile.batch, tile.column, tile.columns);
  Factors factors[2];
  const auto hand_over = [&](int turn) {
    a.store(slices[turn][0]);
    b.store(slices[turn][1]);
    wait_for_block();
    factors[0].read(slices[turn], 0);
    keep_in_place();
  };
  a.fetch(clamped(k_left));
  b.fetch(clamped(k_left));
  hand_over(0);
#pragma unroll 1
  for (int turn = 0; k_left > 0; turn ^= 1) {
    k_left -= depth;
    a.fetch(clamped(k_left));
    b.fetch(clamped(k_left));
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      if (k + 1 < depth) factors[(k + 1) % 2].read(slices[turn], k + 1);
      if (k + 1 == depth) hand_over(turn ^ 1);
      factors[k % 2].multiply(sums);
    }
  }
}

}  // namespace

KERNEL(threads, sizeof(Sum) < 16 ? 2 : 1)(const GemmArguments arguments) {
  alignas(16) SHARED Slice slices[2][2];
  const Tile tile = tile_of_block<side>(arguments);
  Sum sums[own_columns][own_rows] = {};
  if (const Index k = depth_of<Sum>(arguments); k > 0) add_up(sums, arguments, tile, k, slices);

  // In each pass every thread hands in one of its columns.
  Sum* staged = &slices[0][0][0][0];
#pragma unroll 1
  for (int pass = 0; pass < own_columns; ++pass) {
    wait_for_block();
#pragma unroll
    for (int i = 0; i < own_rows * own_columns; ++i) {
      if (i / own_rows == pass)
        stage(staged[across() * pitch + own_line<own_rows>(down(), i % own_rows)],
              sums[i / own_rows][i % own_rows]);
    }
    wait_for_block();
    write_columns<Input, side, threads, Sum>(
        arguments, tile, {staged, pitch, own_line<own_columns>(0, pass), 4, threads_across});
  }
}

}  // namespace cublas_lazy::builtin
