// Copies A, B or both to the layout that the fastest kernels need. Compiled with INPUT, a type of
// the elements' size, and SUM.
#include "src/builtin/device/gemm_block.hpp"

namespace cublas_lazy::builtin {
namespace {

using Input = INPUT;
constexpr int run_length = 16 / sizeof(Input);
constexpr int apart = vector_threads / pack_side;

/// Lines along k. A word or so of padding spreads a column over the banks.
using Square = Input[pack_side][pack_side + 3 / sizeof(Input) + 1];

struct Patch {
  Index member;
  Index line;
  Index k;
  int lines;
  int depth;
};

DEVICE void read(Square& square, const GemmMatrix& from, const Patch& patch) {
  const bool along_k = from.runs_along_k;
  const int along = thread_index() % pack_side;
  const int across = thread_index() / pack_side;
  const Input* first = matrix_of<Input>(from, patch.member) + (along_k ? patch.k : patch.line) +
                       along + ((along_k ? patch.line : patch.k) + across) * from.leading_dimension;
  const bool is_inside = along < (along_k ? patch.depth : patch.lines);
  const int room = is_inside ? (along_k ? patch.lines : patch.depth) - across : 0;
  Input held[pack_side / apart];
#pragma unroll
  for (int i = 0; i < pack_side / apart; ++i)
    held[i] = i * apart < room ? first[from.leading_dimension * i * apart] : Input{};
  Input* own = along_k ? &square[across][along] : &square[along][across];
  const Index step = along_k ? &square[apart][0] - &square[0][0] : apart;
#pragma unroll
  for (int i = 0; i < pack_side / apart; ++i) own[i * step] = held[i];
}

/// The last run of a line reaches into its padding.
DEVICE void write(const Square& square, const GemmMatrix& to, const Patch& patch) {
  constexpr int runs_in_a_line = pack_side / run_length;
  const int k = thread_index() % runs_in_a_line * run_length;
  Input* first =
      matrix_of<Input>(to, patch.member) + patch.line * to.leading_dimension + patch.k + k;
#pragma unroll
  for (int pass = 0; pass < pack_side * runs_in_a_line / vector_threads; ++pass) {
    const int line = (pass * vector_threads + thread_index()) / runs_in_a_line;
    if (line >= patch.lines || k >= patch.depth) return;
    Pack<unsigned, 4> run;
    __builtin_memcpy(&run, __builtin_assume_aligned(&square[line][k], 4), sizeof run);
    *reinterpret_cast<Pack<unsigned, 4>*>(first + line * to.leading_dimension) = run;
  }
}

}  // namespace

KERNEL(vector_threads, sizeof(Input) <= 4 ? 6 : 4)(const PackArguments arguments) {
  alignas(4) SHARED Square square;
  auto block = static_cast<unsigned>(block_index());
  const unsigned blocks_of_first = arguments.jobs[0].blocks * arguments.jobs[0].members;
  const PackJob job = block < blocks_of_first ? arguments.jobs[0] : arguments.jobs[1];
  if (block >= blocks_of_first) block -= blocks_of_first;
  const Index k = arguments.product.k;
  const auto along_k = static_cast<unsigned>((k + pack_side - 1) / pack_side);
  const Index first_line = Index{block % job.blocks / along_k} * pack_side;
  const Index first_k = Index{block % along_k} * pack_side;
  const Patch patch{block / job.blocks, first_line, first_k,
                    static_cast<int>(lesser<Index>(pack_side, job.lines - first_line)),
                    static_cast<int>(lesser<Index>(pack_side, k - first_k))};
  if (!has_sums<SUM>(arguments.product)) return;
  read(square, job.from, patch);
  wait_for_block();
  write(square, job.to, patch);
}

}  // namespace cublas_lazy::builtin
