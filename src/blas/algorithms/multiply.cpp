// Unless the backend takes it as it lies, a structured matrix is copied to a general one, which
// GEMM multiplies. What is too large for that is halved, so that only the blocks on its diagonal
// are copied.
#include "src/blas/algorithms/multiply.hpp"

#include <algorithm>
#include <tuple>

#include "src/blas/algorithms/halves.hpp"
#include "src/blas/ops/host_numbers.hpp"
#include "src/blas/ops/scratch_layout.hpp"

namespace cublas_lazy::blas {
namespace {

/// Half of the work on a copied triangle is wasted on zeros, but smaller products run slower.
constexpr Index largest_copied_triangle = 512;
constexpr Index most_copied_of_b = 1 << 24;

bool is_walked_by_rows(const Matrix& matrix) { return matrix.row_step != 1 && matrix.columns > 1; }

void multiply_vector(Product problem, const Queue& queue) {
  const Matrix whole = problem.a;
  if (whole.symmetry != Symmetry::none && backend().try_symmetric_matvec(problem, queue)) return;
  problem.a = stored_half(whole);
  backend().matvec(problem, queue);
  if (whole.symmetry == Symmetry::none) return;
  problem.a = mirrored_half(whole);
  problem.beta = constant(problem.c.type, 1);
  if (!stores_nothing(problem.a)) backend().matvec(problem, queue);
}

/// Room for a general copy of a matrix, which lies in memory the same way round.
class Copy {
 public:
  Copy(const Matrix& original, bool is_wanted, Index batch_count)
      : original_(original),
        batch_count_(batch_count),
        is_by_rows_(is_walked_by_rows(original)),
        pitch_(rounded_up(is_by_rows_ ? original.columns : original.rows, 4)),
        lines_(!is_wanted    ? 0
               : is_by_rows_ ? original.rows
                             : original.columns) {}

  Index bytes() const {
    return rounded_up(pitch_ * lines_ * batch_count_ * size_of(original_.type), scratch_alignment);
  }

  /// Gives the original if no copy is wanted.
  Matrix make(char* memory, const Queue& queue) const {
    if (lines_ == 0) return original_;
    const Index length = is_by_rows_ ? original_.columns : original_.rows;
    const Matrix stored = dense(memory, original_.type, length, lines_, pitch_);
    const Matrix copy = is_by_rows_ ? transposed(stored) : stored;
    copy_matrix(original_, copy, batch_count_, queue);
    return copy;
  }

 private:
  const Matrix& original_;
  Index batch_count_;
  bool is_by_rows_;
  Index pitch_;
  Index lines_;
};

// NOLINTBEGIN(misc-no-recursion): each step halves the problem.
bool try_with_copies(const Product& problem, bool is_in_place, const Queue& queue) {
  const Copy of_a(problem.a, problem.c.columns > 1, problem.batch_count);
  const Copy of_b(problem.b, is_in_place, problem.batch_count);
  const auto work = [&](char* scratch, const Queue& meanwhile) {
    Product general = problem;
    general.a = of_a.make(scratch, meanwhile);
    general.b = of_b.make(scratch + of_a.bytes(), meanwhile);
    multiply(general, meanwhile);
  };
  return backend().with_scratch(of_a.bytes() + of_b.bytes(), queue, work);
}

/// The last resort, which needs no scratch: each column is a member of a batch.
void multiply_row(Product problem, const Queue& queue) {
  problem.batch_count = problem.c.columns;
  problem.a.batch_step = 0;
  for (Matrix* row : {&problem.b, &problem.c}) {
    row->batch_step = row->column_step;
    row->columns = 1;
  }
  multiply_vector(problem, queue);
}

/// The share of some rows of b in some rows of c.
Product part_of(Product problem, Range of_c, Range of_b) {
  problem.a = block_of(problem.a, of_c, of_b);
  problem.b = rows_of(problem.b, of_b);
  problem.c = rows_of(problem.c, of_c);
  if (of_c.first != of_b.first) problem.beta = constant(problem.c.type, 1);
  return problem;
}

/// The same part for several squares on the diagonal, which lie `apart` rows from one another.
Product repeated(Product part, Index count, Index apart) {
  part.batch_count = count;
  part.a.batch_step = apart * (part.a.row_step + part.a.column_step);
  part.b.batch_step = apart * part.b.row_step;
  part.c.batch_step = apart * part.c.row_step;
  return part;
}

/// With few columns, copying A or a launch for each half would take longer than the product. So the
/// halving is done from the diagonal outwards, with the blocks of each size as one batch.
bool try_by_batches(const Product& problem, const Queue& queue) {
  constexpr Index least = 256;
  const Index order = problem.a.rows;
  if (order < 4 * least || problem.batch_count > 1 || problem.c.columns == 1 ||
      problem.c.columns > least)
    return false;
  const Range first{0, least};
  if (!try_with_copies(repeated(part_of(problem, first, first), order / least, least), false,
                       queue))
    return false;
  if (const Range rest{order / least * least, order}; rest.first < order)
    multiply(part_of(problem, rest, rest), queue);
  const auto add_blocks = [&](Index start, Index side, Index count) {
    const Range upper{start, start + side};
    const Range lower{upper.end, std::min(upper.end + side, order)};
    if (count == 0 || lower.first >= order) return;
    const bool is_symmetric = problem.a.symmetry != Symmetry::none;
    if (is_symmetric || is_lower(problem.a))
      multiply(repeated(part_of(problem, lower, upper), count, 2 * side), queue);
    if (is_symmetric || !is_lower(problem.a))
      multiply(repeated(part_of(problem, upper, lower), count, 2 * side), queue);
  };
  for (Index side = least; side < order; side *= 2) {
    const Index pairs = order / (2 * side);
    add_blocks(0, side, pairs);
    add_blocks(pairs * 2 * side, side, 1);
  }
  return true;
}

void multiply_structured(const Product& problem, bool is_in_place, const Queue& queue) {
  const Index order = problem.a.rows;
  if (order == 1) return multiply_row(problem, queue);
  if (!is_in_place &&
      (backend().try_structured_matmul(problem, queue) || try_by_batches(problem, queue)))
    return;
  const bool is_symmetric = problem.a.symmetry != Symmetry::none;
  if ((is_symmetric || order <= largest_copied_triangle || problem.c.columns == 1) &&
      try_with_copies(problem, is_in_place, queue))
    return;
  // In this order no row of b is overwritten before its last use.
  const auto [earlier, later] = Halves(problem.a);
  multiply_structured(part_of(problem, later, later), is_in_place, queue);
  multiply(part_of(problem, later, earlier), queue);
  multiply_structured(part_of(problem, earlier, earlier), is_in_place, queue);
  if (is_symmetric) multiply(part_of(problem, earlier, later), queue);
}

}  // namespace

void multiply(const Product& problem, const Queue& queue) {
  if (problem.c.columns == 1 && is_general(problem.c)) return multiply_vector(problem, queue);
  if (!is_general(problem.a)) return multiply_structured(problem, false, queue);
  backend().matmul(problem.c.row_step == 1 ? problem : transposed(problem), queue);
}
// NOLINTEND(misc-no-recursion)

void multiply_in_place(const Product& problem, const Queue& queue) {
  const Index columns = problem.c.columns;
  const Index width = most_copied_of_b / std::min(problem.a.rows, largest_copied_triangle);
  for (Index first = 0; first < columns; first += width) {
    Product panel = problem;
    panel.b = panel.c = columns_of(problem.c, {first, std::min(first + width, columns)});
    multiply_structured(panel, true, queue);
  }
}

void map_by_columns(MatrixMap problem, const Queue& queue) {
  if (stores_nothing(problem.out)) return;
  if (is_walked_by_rows(problem.out)) {
    for (Matrix* matrix : {&problem.out, &problem.a, &problem.b}) *matrix = transposed(*matrix);
  }
  backend().map(problem, queue);
}

void copy_matrix(const Matrix& from, const Matrix& to, Index batch_count, const Queue& queue) {
  const auto copy = [&](const Matrix& part, Matrix out, bool only_what_is_stored) {
    if (only_what_is_stored) std::tie(out.below, out.above) = std::tie(part.below, part.above);
    map_by_columns({MatrixMap::copy, out, part, {}, {}, {}, batch_count}, queue);
  };
  const bool is_symmetric = from.symmetry != Symmetry::none;
  copy(stored_half(from), to, is_symmetric);
  if (is_symmetric) copy(mirrored_half(from), to, true);
}

void scale(const Scalar& factor, const Matrix& matrix, Index batch_count, const Queue& queue) {
  const Matrix no_columns = dense(nullptr, matrix.type, matrix.rows, 0, matrix.rows);
  const Matrix no_rows = dense(nullptr, matrix.type, 0, matrix.columns, 1);
  multiply({constant(matrix.type, 0), no_columns, no_rows, factor, matrix, batch_count}, queue);
}

}  // namespace cublas_lazy::blas
