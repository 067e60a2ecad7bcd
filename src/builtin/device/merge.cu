// Finishes a product whose sums were split along k. Compiled with SUM.
#include "src/builtin/device/gemm_output.hpp"

namespace cublas_lazy::builtin {
namespace {

template <class Sum>
DEVICE void finish(const GemmArguments& product, const Scaling<Sum>& scaling, unsigned row,
                   unsigned column, Sum sum) {
  const auto write_as = [&](auto stored) {
    auto* c = matrix_of<decltype(stored)>(product.c, block_z());
    write_element(c[row + column * product.c.leading_dimension], scaling, sum);
  };
  if constexpr (__is_same(Sum, float)) {
    if (product.c_storage == Storage::f16) return write_as(Half{});
    if (product.c_storage == Storage::bf16) return write_as(BrainFloat{});
  }
  write_as(Sum{});
}

}  // namespace

KERNEL(vector_threads, 4)(const MergeArguments arguments) {
  using Sum = SUM;
  SHARED Sum shares[vector_threads];
  const GemmArguments& product = arguments.product;
  const auto rows = static_cast<unsigned>(product.m);
  const auto thread = static_cast<unsigned>(thread_index());
  const unsigned in_a_block = vector_threads / arguments.sharers;
  const unsigned element = static_cast<unsigned>(block_index()) * in_a_block + thread % in_a_block;
  const unsigned row = element % rows;
  const unsigned column = element / rows;
  const Scaling<Sum> scaling(product);
  if (scaling.changes_nothing()) return;

  Sum sum{};
  if (column < product.n) {
    const GemmMatrix& partial = arguments.partial_sums;
    const Sum* first = matrix_of<Sum>(partial, Index{block_z()} * arguments.parts) + row +
                       column * partial.leading_dimension;
#pragma unroll 4
    for (unsigned part = thread / in_a_block; part < arguments.parts; part += arguments.sharers)
      sum = sum + first[part * partial.batch_stride];
  }
  shares[thread] = sum;
  wait_for_block();
  if (thread >= in_a_block || column >= product.n) return;
#pragma unroll 1
  for (unsigned other = thread + in_a_block; other < vector_threads; other += in_a_block)
    sum = sum + shares[other];
  finish(product, scaling, row, column, sum);
}

}  // namespace cublas_lazy::builtin
