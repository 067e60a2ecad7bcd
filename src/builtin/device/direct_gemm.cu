// GEMM for matrices too small to fill a tile. Compiled as portable_gemm.cu is.
//
// A few neighbours in a row of C are computed straight from the cache, by DEPTH threads that share
// the sums out along k. The threads of a block run on from one member of the batch to the next.
#include "src/builtin/device/gemm_output.hpp"

namespace cublas_lazy::builtin {
namespace {

using Input = INPUT;
using Sum = SUM;

DEVICE int sharer() { return thread_index() % DEPTH; }

/// This thread's numbers in a row of op(A) or a column of op(B).
class Line {
 public:
  DEVICE Line() = default;
  DEVICE Line(const GemmMatrix& matrix, Index member, Index line)
      : next_(matrix_of<Input>(matrix, member) +
              line * (matrix.runs_along_k ? matrix.leading_dimension : 1) +
              sharer() * k_step(matrix)) {}

  DEVICE Sum take(const GemmMatrix& matrix) {
    const Input number = *next_;
    next_ += DEPTH * k_step(matrix);
    return conjugated_if(matrix.is_conjugated, as_sum<Sum>(number));
  }

 private:
  DEVICE static Index k_step(const GemmMatrix& matrix) {
    return matrix.runs_along_k ? 1 : matrix.leading_dimension;
  }

  const Input* next_ = nullptr;
};

DEVICE void add_up(Sum (&sums)[COLUMNS], const GemmArguments& arguments, Index member, Index row,
                   Index column) {
  Line a(arguments.a, member, row);
  Line b[COLUMNS];
#pragma unroll
  for (int j = 0; j < COLUMNS; ++j)
    b[j] = {arguments.b, member, lesser(column + j, arguments.n - 1)};
  constexpr int together = DEPTH > 1 ? 4 : 2;
#pragma unroll together
  for (int k = sharer(); k < static_cast<int>(arguments.k); k += DEPTH) {
    const Sum of_a = a.take(arguments.a);
#pragma unroll
    for (int j = 0; j < COLUMNS; ++j) sums[j] = sums[j] + of_a * b[j].take(arguments.b);
  }
}

/// The first sharers each get the whole sum of one column.
[[maybe_unused]] DEVICE Sum merged(const Sum (&sums)[COLUMNS]) {
  SHARED Sum shares[COLUMNS][THREADS + 1];
#pragma unroll
  for (int j = 0; j < COLUMNS; ++j) shares[j][thread_index()] = sums[j];
  wait_for_block();
  Sum sum{};
#pragma unroll 8
  for (int other = 0; other < DEPTH && sharer() < COLUMNS; ++other)
    sum = sum + shares[sharer()][thread_index() - sharer() + other];
  return sum;
}

}  // namespace

KERNEL(THREADS, RESIDENT)(const GemmArguments arguments) {
  const auto job = static_cast<unsigned>((block_index() * THREADS + thread_index()) / DEPTH);
  const unsigned row = job % arguments.tiles_down;
  const Index column = Index{job / arguments.tiles_down % arguments.tiles_across} * COLUMNS;
  const unsigned member = job / arguments.tiles_down / arguments.tiles_across;
  const Scaling<Sum> scaling(arguments);
  if (scaling.changes_nothing()) return;
  const bool has_job = member < arguments.members;
  Sum sums[COLUMNS] = {};
  if (has_job && scaling.has_sums) add_up(sums, arguments, member, row, column);
  if constexpr (DEPTH > 1) sums[0] = merged(sums);
  if (!has_job || sharer() >= COLUMNS) return;
  with_stored_type<Input, Sum>(arguments, [&](auto stored) {
    auto* first = matrix_of<decltype(stored)>(arguments.c, member) + row;
#pragma unroll
    for (int j = 0; j < (DEPTH > 1 ? 1 : COLUMNS); ++j) {
      if (const Index own = column + sharer() + j; own < arguments.n)
        write_element(first[own * arguments.c.leading_dimension], scaling, sums[j]);
    }
  });
}

}  // namespace cublas_lazy::builtin
