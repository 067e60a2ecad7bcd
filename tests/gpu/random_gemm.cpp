#include "tests/gpu/random_gemm.hpp"

#include <sstream>

namespace cublas_lazy::test {
namespace {

int up_to(int most, std::mt19937& random) { return std::uniform_int_distribution(0, most)(random); }

Number random_scalar(const Types& types, int zero_once_in, std::mt19937& random) {
  if (up_to(zero_once_in - 1, random) == 0) return 0;
  // Its low bytes are 0, should one read it as another type.
  if (up_to(3, random) == 0) return 1;
  return decode(encode({random_number(random, types, 3)}, types.scalar), types.scalar)[0];
}

/// Where `factor` is 0 the matrices must not be read, and hold NaN. Inputs may be one for all.
Batch random_batch(const Types& types, bool is_input, const RandomGemm::Shape& gemm,
                   blas::Extent extent, Number factor, std::mt19937& random) {
  const int rows = static_cast<int>(extent.rows), columns = static_cast<int>(extent.columns);
  const int unit = gemm.is_aligned ? 16 : 1;
  const int ld = (rows + up_to(3, random) + unit - 1) / unit * unit;
  const int offset = up_to(7, random) * unit;
  const bool is_shared = is_input && up_to(4, random) == 0;
  const long long stride = is_shared ? 0 : int64_t{ld} * columns + int64_t{unit} * up_to(2, random);
  return {is_input ? types.input : types.output,
          {rows, columns, gemm.count, ld, offset, stride},
          [&] { return factor == Number() ? Number(NAN) : random_number(random, types, 127); }};
}

blas::Extent stored(cublasOperation_t op, int rows, int columns) {
  return op == CUBLAS_OP_N ? blas::Extent{rows, columns} : blas::Extent{columns, rows};
}

}  // namespace

RandomGemm::RandomGemm(const Precision& its_precision, const Shape& its_shape, std::mt19937& random)
    : precision(its_precision),
      shape(its_shape),
      alpha(random_scalar(precision.types, 8, random)),
      beta(random_scalar(precision.types, shape.overwrites ? 1 : 3, random)),
      scalars(encode({alpha, beta}, precision.types.scalar)),
      a(random_batch(precision.types, true, shape, stored(shape.op_a, shape.m, shape.k), alpha,
                     random)),
      b(random_batch(precision.types, true, shape, stored(shape.op_b, shape.k, shape.n), alpha,
                     random)),
      c(random_batch(precision.types, false, shape, {shape.m, shape.n}, beta, random)),
      truths_(c.values.size()) {
  compute_truths();
}

void RandomGemm::compute_truths() {
  const auto depth = static_cast<size_t>(alpha == Number() ? 0 : shape.k);
  std::vector<Number> rows_of_a;
  std::vector<Number> column_of_b;
  c.for_each([&](size_t at, int member, int row, int column) {
    if (row == 0) column_of_b.clear();
    if (row == 0 && column == 0) rows_of_a.clear();
    for (int p = 0; p < static_cast<int>(depth) && (row == 0 || column == 0); ++p) {
      if (column == 0) rows_of_a.push_back(a.after(shape.op_a, member, row, p));
      if (row == 0) column_of_b.push_back(b.after(shape.op_b, member, p, column));
    }
    Number sum;
    double terms = 0;
    for (size_t p = 0; p < depth; ++p) {
      const Number x = rows_of_a[static_cast<size_t>(row) * depth + p], y = column_of_b[p];
      sum += x * y;
      terms += magnitude(x) * magnitude(y);
    }
    const Number kept = beta == Number() ? 0 : beta * c.values[at];
    truths_[at] = {alpha * sum + kept, magnitude(alpha) * terms + magnitude(kept)};
  });
}

blas::Gemm RandomGemm::problem() const {
  const Types& types = precision.types;
  const auto operand = [](const Batch& batch, cudaDataType type, cublasOperation_t op) {
    return blas::Operand{batch.matrix(), type, batch.shape.ld, batch.shape.stride, op};
  };
  return {shape.m,
          shape.n,
          shape.k,
          operand(a, types.input, shape.op_a),
          operand(b, types.input, shape.op_b),
          operand(c, types.output, CUBLAS_OP_N),
          types.scalar,
          scalars.data(),
          &scalars[scalars.size() / 2],
          false,
          shape.count,
          false,
          types.compute == CUBLAS_COMPUTE_32F_FAST_TF32};
}

std::string RandomGemm::describe() const {
  std::ostringstream text;
  text << shape.m << "x" << shape.n << "x" << shape.k << " ops " << shape.op_a << shape.op_b
       << " count " << shape.count << " aligned " << shape.is_aligned << " alpha " << alpha
       << " beta " << beta;
  return text.str();
}

double RandomGemm::bound_at(size_t place) const {
  const Truth& truth = truths_[place];
  return (precision.sum * (shape.k + 4) + precision.input) * truth.terms +
         precision.output * (magnitude(truth.value) + 0x1p-14);
}

int RandomGemm::count_wrong(const Bytes& result) const {
  const std::vector<Number> values = decode(result, precision.types.output);
  int wrong = c.has_its_padding(result) ? 0 : 1;
  c.for_each([&](size_t at, int, int, int) {
    wrong += magnitude(values[at] - truths_[at].value) <= bound_at(at) ? 0 : 1;
  });
  return wrong;
}

int RandomGemm::count_unlike(const Bytes& ours, const Bytes& theirs) const {
  const std::vector<Number> our_values = decode(ours, precision.types.output);
  const std::vector<Number> their_values = decode(theirs, precision.types.output);
  // With f16 as the compute type cuBLAS also sums in it; we sum in f32.
  const double their_sums = precision.types.scalar == CUDA_R_16F ? half * (shape.k + 4) : 0;
  int unlike = 0;
  c.for_each([&](size_t at, int, int, int) {
    const double bound = 2 * bound_at(at) + their_sums * truths_[at].terms;
    unlike += magnitude(our_values[at] - their_values[at]) <= bound ? 0 : 1;
  });
  return unlike;
}

}  // namespace cublas_lazy::test
