// GEMM for every card. Compiled with INPUT, the type of A and B, and SUM, that of the sums.
//
// A block's 16 by 16 threads each keep a small square of C in registers. Slices of A and B pass
// through shared memory, and the next is fetched while this one is multiplied.
#include "src/builtin/device/gemm_block.hpp"

namespace cublas_lazy::builtin {
namespace {

using Input = INPUT;
using Sum = SUM;

constexpr int side = portable_tile(sizeof(Sum));
constexpr int own_side = side / 16;
constexpr int depth = sizeof(Sum) == 8 ? 16 : 8;
constexpr int run_length = side * depth / portable_threads;  ///< Neighbours that one thread fetches.
constexpr int pitch = side + 4;                       ///< Spreads a transposing store over the banks.
constexpr int unrolled_depth = sizeof(Sum) == 4 ? depth : 2;

template <class Element, int count>
struct alignas(sizeof(Element) * count < 16 ? sizeof(Element) * count : 16) Pack {
  Element at[count];
};

using Slice = Sum[depth][pitch];

/// Brings one operand's slices in, whichever way it lies in memory.
class Fetcher {
 public:
  DEVICE Fetcher(const GemmArguments& arguments, const GemmMatrix& matrix, Index batch,
                 Index first_line, int lines)
      : runs_along_k_(matrix.runs_along_k), is_conjugated_(matrix.is_conjugated) {
    const int thread = thread_index();
    const int line = runs_along_k_ ? thread / (depth / run_length) : thread % (side / run_length) * run_length;
    k_ = runs_along_k_ ? thread % (depth / run_length) * run_length : thread / (side / run_length);
    offset_ = k_ * pitch + line;
    lines_left_ = lines - line;
    const Index leading = matrix.leading_dimension;
    next_ = matrix_of<Input>(arguments, matrix, batch) +
            (runs_along_k_ ? (first_line + line) * leading + k_ : first_line + line + k_ * leading);
    step_ = runs_along_k_ ? depth : depth * leading;
    is_whole_ = lines_left_ >= (runs_along_k_ ? 1 : run_length) &&
                is_aligned<alignof(Inputs)>(next_, leading * Index{sizeof(Input)});
  }

  /// `k_left` counts from the start of this slice. What lies past an edge is zero.
  DEVICE void fetch(int k_left) {
    if (is_whole_ && k_left >= depth) {
      held_ = *reinterpret_cast<const Inputs*>(next_);
    } else {
      const int along = runs_along_k_ ? k_left - k_ : lines_left_;
      const int across = runs_along_k_ ? lines_left_ : k_left - k_;
#pragma unroll
      for (int i = 0; i < run_length; ++i) held_.at[i] = across > 0 && i < along ? next_[i] : Input{};
    }
    next_ += step_;
  }

  DEVICE void store(Slice& slice) const {
    Pack<Sum, run_length> sums;
#pragma unroll
    for (int i = 0; i < run_length; ++i) sums.at[i] = conjugated_if(is_conjugated_, as_sum<Sum>(held_.at[i]));
    Sum* first = &slice[0][0] + offset_;
    if (runs_along_k_) {
#pragma unroll
      for (int i = 0; i < run_length; ++i) first[Index{i} * pitch] = sums.at[i];
    } else {
      *reinterpret_cast<Pack<Sum, run_length>*>(first) = sums;
    }
  }

 private:
  using Inputs = Pack<Input, run_length>;

  Inputs held_{};
  const Input* next_;
  Index step_;
  int k_;
  int offset_;
  int lines_left_;
  bool runs_along_k_;
  bool is_conjugated_;
  bool is_whole_;
};

/// A thread's rows, or columns, come in fours that lie 64 apart.
DEVICE void read_own(const Sum* line, int position, Sum (&own)[own_side]) {
#pragma unroll
  for (int group = 0; group < own_side / 4; ++group) {
    const auto four = *reinterpret_cast<const Pack<Sum, 4>*>(&line[group * 64 + position * 4]);
#pragma unroll
    for (int i = 0; i < 4; ++i) own[group * 4 + i] = four.at[i];
  }
}

DEVICE int clamped(Index k_left) { return static_cast<int>(lesser<Index>(k_left, depth)); }

}  // namespace

KERNEL(portable_threads, sizeof(Sum) < 16 ? 2 : 1)(const GemmArguments arguments) {
  alignas(16) SHARED Slice slices[2][2];
  const Tile tile = tile_of_block<side>(arguments);
  // A warp is 8 threads by 4, which reads shared memory with the fewest transactions.
  const int thread = thread_index();
  const int down = thread / 32 % 2 * 8 + thread % 8;
  const int across = thread / 64 * 4 + thread % 32 / 8;
  Sum sums[own_side][own_side] = {};

  Index k_left = depth_of<Sum>(arguments);
  if (k_left > 0) {
    Fetcher a(arguments, arguments.a, tile.batch, tile.row, tile.rows);
    Fetcher b(arguments, arguments.b, tile.batch, tile.column, tile.columns);
    a.fetch(clamped(k_left));
    b.fetch(clamped(k_left));
#pragma unroll 1
    for (int turn = 0; k_left > 0; turn ^= 1) {
      a.store(slices[turn][0]);
      b.store(slices[turn][1]);
      wait_for_block();
      k_left -= depth;
      a.fetch(clamped(k_left));
      b.fetch(clamped(k_left));
#pragma unroll unrolled_depth
      for (int k = 0; k < depth; ++k) {
        Sum of_a[own_side];
        Sum of_b[own_side];
        read_own(slices[turn][0][k], down, of_a);
        read_own(slices[turn][1][k], across, of_b);
#pragma unroll
        for (int i = 0; i < own_side * own_side; ++i) {
          Sum& sum = sums[i / own_side][i % own_side];
          sum = sum + of_a[i % own_side] * of_b[i / own_side];
        }
      }
    }
  }

  // In each pass every thread hands in one of its columns.
  Sum* staged = &slices[0][0][0][0];
#pragma unroll 1
  for (int pass = 0; pass < own_side; ++pass) {
    wait_for_block();
#pragma unroll
    for (int i = 0; i < own_side * own_side; ++i) {
      const int row = i % own_side / 4 * 64 + down * 4 + i % 4;
      if (i / own_side == pass) staged[across * pitch + row] = sums[i / own_side][i % own_side];
    }
    wait_for_block();
    write_columns<Input, side, portable_threads, Sum>(arguments, tile, {staged, pitch, pass / 4 * 64 + pass % 4, 4, 16});
  }
}

}  // namespace cublas_lazy::builtin
