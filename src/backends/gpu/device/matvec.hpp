// A matrix in any storage times a vector. The threads of a block run on from one matrix of the
// batch to the next.
#pragma once

#include "src/backends/gpu/device/common/lanes.hpp"
#include "src/backends/gpu/device/common/matrix.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct Matvec {
  using Input = typename Config::Input;
  using Number = typename Config::Accumulator;
  static constexpr int threads = vector_threads;
  static constexpr int in_flight = sizeof(Input) > 8 ? 4 : 8;

  DEVICE static Number plus_term(const Matrix& x, Number sum, Number of_a, Input of_x) {
    return plus_product(sum, of_a, conjugated_if(x.is_conjugated, to_accumulator<Number>(of_x)));
  }

  /// A diagonal that is not taken as it is stored leaves `columns`, and the first share gets its
  /// term.
  DEVICE static Number take_diagonal(const Product& problem, const Matrix& a, Index batch,
                                     Index row, int share, Range& columns) {
    Number term{};
    if constexpr (__is_same(Input, Number)) {
      if (a.diagonal == Diagonal::stored || row < columns.first || row >= columns.end) return term;
      if (share == 0) {
        term = plus_term(problem.b, term, diagonal_element<Number>(a, batch, row),
                         *address_of<Input>(problem.b, batch, row));
      }
      columns = {columns.first + (a.above != 0 ? 1 : 0), columns.end - (a.above == 0 ? 1 : 0)};
    }
    return term;
  }

  /// The terms of the columns that leave `share` as their remainder.
  DEVICE static Number sum_of_share(const MatvecArguments& arguments, const Matrix& a, Index batch,
                                    Index row, int share) {
    const Matrix& x = arguments.problem.b;
    const int sharers = 1 << arguments.log2_of_sharers;
    const Index split_start = ptx::block_y() * arguments.split_length;
    Range columns = stored_columns(a, row);
    columns = {maximum(columns.first, split_start),
               minimum(columns.end, split_start + arguments.split_length)};
    Number sum = take_diagonal(arguments.problem, a, batch, row, share, columns);
    const Index first = columns.first + ((share - columns.first) & (sharers - 1));
    RowCursor<Input> cursor(a, batch, row, first, sharers);
    const Input* next_x = address_of<Input>(x, batch, 0) + first * x.row_step;
    const bool has_x = x.data != nullptr;
#pragma unroll 1
    for (Index left = (columns.end - first + sharers - 1) >> arguments.log2_of_sharers; left > 0;
         left -= in_flight) {
      const auto count = static_cast<int>(minimum<Index>(left, in_flight));
      Input of_a[in_flight] = {};
      Input of_x[in_flight] = {};
#pragma unroll
      for (int i = 0; i < in_flight; ++i, next_x += x.row_step * sharers) {
        const Input* place = cursor.next();
        store(of_x[i], from_real<Number>(1));
        if (i < count) of_a[i] = *place;
        if (i < count && has_x) of_x[i] = *next_x;
      }
#pragma unroll
      for (int i = 0; i < in_flight; ++i)
        sum = plus_term(x, sum, conjugated_if(a.is_conjugated, to_accumulator<Number>(of_a[i])),
                        of_x[i]);
    }
    return sum;
  }

  /// The first thread of each row gets it.
  DEVICE static Number sum_of_sharers(const MatvecArguments& arguments, Number sum) {
    if (arguments.lies_by_rows) return sum_across(1 << arguments.log2_of_sharers, sum);
    auto& sums = ptx::static_shared<Number[threads]>();
    const int rows = threads >> arguments.log2_of_sharers;
    sums[thread_index()] = sum;
    ptx::sync_threads();
    if (thread_index() >= rows) return sum;
#pragma unroll 1
    for (int other = thread_index() + rows; other < threads; other += rows) sum = sum + sums[other];
    return sum;
  }

  template <class Output>
  DEVICE static void write(const Matrix& y, Index batch, Index row, Number product, Number beta) {
    Output& place = *address_of<Output>(y, batch, row);
    if (!equals(beta, 0)) product = plus_product(product, beta, to_accumulator<Number>(place));
    store(place, product);
  }

  KERNEL(threads, sizeof(Input) > 4 ? 3 : 4) void run(const MatvecArguments arguments) {
    const Product& problem = arguments.problem;
    const int log2_of_rows = 8 - arguments.log2_of_sharers;
    static_assert(threads == 1 << 8);
    const int thread = thread_index();
    const bool by_rows = arguments.lies_by_rows;
    const int share =
        by_rows ? thread & ((1 << arguments.log2_of_sharers) - 1) : thread >> log2_of_rows;
    const Index job =
        (ptx::block_index() << log2_of_rows) +
        (by_rows ? thread >> arguments.log2_of_sharers : thread & ((1 << log2_of_rows) - 1));
    const Index batch = problem.batch_count > 1 ? job / problem.c.rows : 0;
    const Index row = job - batch * problem.c.rows;
    const bool has_job = job < problem.c.rows * problem.batch_count;

    prefetch(problem.alpha);
    prefetch(problem.beta);
    ptx::wait_for_prior_grid();
    const auto alpha = value_of<Number, Input>(problem.alpha);
    const auto beta = value_of<Number, Input>(problem.beta);
    if (equals(alpha, 0) && (arguments.is_split || equals(beta, 1))) return;
    Number sum{};
    if (has_job && !equals(alpha, 0)) {
      sum = sum_of_share(arguments, problem.a, batch, row, share);
      if (sizeof(Input) > 2 && arguments.mirror.data != nullptr)
        sum = sum + sum_of_share(arguments, arguments.mirror, batch, row, share);
    }
    sum = sum_of_sharers(arguments, sum);
    if (!has_job || share != 0) return;
    if (arguments.is_split) {
      *address_of<Number>(problem.c, batch, row, ptx::block_y()) = sum;
    } else if (sizeof(Input) == 2 && problem.c.type != Type::f32) {
      write<Input>(problem.c, batch, row, alpha * sum, beta);
    } else {
      write<Number>(problem.c, batch, row, alpha * sum, beta);
    }
  }
};

}  // namespace cublas_lazy::builtin
