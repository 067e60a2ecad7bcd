// A solve with a large lower triangle and one column, in one launch. Each block takes a few rows,
// subtracts the solution of the rows above as it arrives, and then solves its own. Rows are handed
// out in the order in which blocks start, so none waits for one that is not running.
#pragma once

#include "src/backends/gpu/device/small_solve.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct ChainSolve {
  using Number = typename Config::Input;
  using Word = unsigned long long;
  static constexpr int threads = vector_threads;
  static constexpr int side = chain_rows;
  static constexpr int sharers = threads / side;
  static constexpr int length = side / sharers;
  static constexpr int words_in_number = Words<Number>::count;
  static constexpr Word is_there = Word{1} << 32;

  struct Shared {
    Number triangle[side * (side + 1) / 2];  ///< Packed by columns.
    Words<Number> known[2][side];
    Number sums[sharers][side];
    unsigned ticket;
  };

  DEVICE static constexpr int packed(int row, int column) {
    return column * side - column * (column + 1) / 2 + row;
  }

  /// Until the block of those rows has published them.
  DEVICE static void await(Words<Number> (&known)[side], const Word* words) {
    if (const int thread = thread_index(); thread < side * words_in_number) {
      Word word = 0;
      while (word < is_there) word = static_cast<const volatile Word*>(words)[thread];
      known[thread / words_in_number].at[thread % words_in_number] = static_cast<unsigned>(word);
    }
    ptx::sync_threads();
  }

  DEVICE static void publish(Word* words, Number number) {
    const auto parts = bit_cast<Words<Number>>(number);
#pragma unroll
    for (int i = 0; i < words_in_number; ++i)
      static_cast<volatile Word*>(words)[i] = is_there | parts.at[i];
  }

  /// By one warp, whose lanes have two rows each.
  DEVICE static void substitute(Number (&x)[2], const Number (&inverses)[2], const Shared& shared) {
    const int lane = thread_index();
#pragma unroll
    for (int j = 0; j < side - 1; ++j) {
      const Number solved = shuffle<32>(inverses[j / 32] * x[j / 32], j % 32);
#pragma unroll
      for (int slot = j / 32; slot < 2; ++slot) {
        const int row = slot * 32 + lane;
        const Number rest = plus_product(x[slot], -shared.triangle[packed(row, j)], solved);
        if (row > j) x[slot] = rest;
      }
    }
  }

  KERNEL(threads, sizeof(Number) > 8 ? 1 : 2) void run(const ChainArguments arguments) {
    auto& shared = ptx::static_shared<Shared, 16>();
    const Solve& problem = arguments.problem;
    const Matrix& a = problem.a;
    const int thread = thread_index();
    Word* words = ptx::in_global_memory(arguments.words) + 1;
    if (thread == 0) shared.ticket = ptx::increment(reinterpret_cast<unsigned*>(arguments.words));
    ptx::sync_threads();
    const Index top = Index{shared.ticket} * side;
    const bool by_columns = (a.row_step == 1 || a.row_step == -1) && a.row_growth == 0;
    const int row = by_columns ? thread % side : thread / sharers;
    const int share = by_columns ? thread / side : thread % sharers;
    Number elements[length];
    const auto fetch = [&](Index column) {
      Strip<Number, length>(a, 0, top + row, column + share, sharers).fetch(elements);
    };

    fetch(top);
    const auto alpha = value_of<Number>(problem.alpha);
    Number x[2] = {};
    Number inverses[2] = {};
#pragma unroll
    for (int slot = 0; slot < 2; ++slot) {
      const Index own = top + Index{slot} * 32 + thread;
      if (thread >= 32 || own >= a.rows) continue;
      x[slot] = scaled_side(problem, alpha, *address_of<Number>(problem.b, 0, own));
      inverses[slot] = reciprocal(diagonal_element<Number>(a, 0, own));
    }
#pragma unroll
    for (int i = 0; i < length; ++i) {
      if (const int column = share + i * sharers; column <= row)
        shared.triangle[packed(row, column)] = conjugated_if(a.is_conjugated, elements[i]);
    }

    Number sum{};
#pragma unroll 1
    for (Index column = stored_columns(a, top).first / side * side; column < top; column += side) {
      fetch(column);
      auto& known = shared.known[column / side % 2];
      await(known, words + column * words_in_number);
#pragma unroll
      for (int i = 0; i < length; ++i) {
        sum = plus_product(sum, conjugated_if(a.is_conjugated, elements[i]),
                           bit_cast<Number>(known[share + i * sharers]));
      }
    }
    shared.sums[share][row] = sum;
    ptx::sync_threads();
    if (thread >= 32) return;

#pragma unroll
    for (int i = 0; i < 2 * sharers; ++i)
      x[i % 2] = x[i % 2] + -shared.sums[i / 2][i % 2 * 32 + thread];
    substitute(x, inverses, shared);
#pragma unroll
    for (int slot = 0; slot < 2; ++slot) {
      const Index own = top + Index{slot} * 32 + thread;
      if (own >= a.rows) return;
      const Number solved = equals(alpha, 0) ? Number{} : inverses[slot] * x[slot];
      publish(words + own * words_in_number, solved);
      *address_of<Number>(problem.b, 0, own) = solved;
    }
  }
};

}  // namespace cublas_lazy::builtin
