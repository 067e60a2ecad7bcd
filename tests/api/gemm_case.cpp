#include "tests/api/gemm_case.hpp"

#include <cmath>
#include <sstream>

namespace cublas_lazy::test {
namespace {

class Dice {
 public:
  Dice(const Types& types, unsigned seed) : types_(types), engine_(seed) {}

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(engine_); }

  /// Mostly small, sometimes past the edge of a tile. cuBLAS wants int8 in multiples of four.
  int size() {
    const int length = between(0, 11) == 0 ? between(257, 280) : between(1, 24);
    return is_int8(types_.input) ? (length + 3) / 4 * 4 : length;
  }

  Number number(int most) {
    return {static_cast<double>(between(-most, most)),
            is_complex(types_.input) ? between(-most, most) : 0.0};
  }

  /// Whatever lies outside the matrices is NaN, and so is a matrix that must not be read.
  RandomMatrices matrices(int rows, int columns, int count, cublasOperation_t op, bool is_read) {
    const int unit = is_int8(types_.input) ? 4 : 1;
    RandomMatrices result{op, (op == CUBLAS_OP_N ? rows : columns) + unit * between(0, 3), 0, {}};
    result.stride =
        static_cast<long long>(result.leading_dimension) * (op == CUBLAS_OP_N ? columns : rows);
    result.stride = (result.stride + between(0, 20) + 15) / 16 * 16;
    result.values.assign(static_cast<size_t>(result.stride * count), Number(NAN, NAN));
    for (int batch = 0; batch < count && is_read; ++batch) {
      for (int index = 0; index < rows * columns; ++index)
        result.at(batch, index % rows, index / rows) = number(1);
    }
    return result;
  }

  cublasOperation_t op() { return static_cast<cublasOperation_t>(between(0, 2)); }

 private:
  Types types_;
  std::mt19937 engine_;
};

Number after_op(RandomMatrices& matrices, int batch, int row, int column) {
  const Number value = matrices.at(batch, row, column);
  return matrices.op == CUBLAS_OP_C ? std::conj(value) : value;
}

}  // namespace

Number& RandomMatrices::at(int batch, int row, int column) {
  if (op != CUBLAS_OP_N) std::swap(row, column);
  return values[static_cast<size_t>(batch * stride + row +
                                    static_cast<long long>(column) * leading_dimension)];
}

GemmCase::GemmCase(const Types& types, unsigned seed, bool is_batched, bool is_for_ours) {
  Dice dice(types, seed);
  m = dice.size();
  n = dice.size();
  k = dice.size();
  batch_count = is_batched ? dice.between(1, 3) : 1;
  alpha = dice.between(0, 7) == 0 ? Number() : dice.number(2);
  beta = dice.number(2);
  const bool has_inputs = alpha != Number() || !is_for_ours;
  const bool has_any_op = is_for_ours || !is_int8(types.input);
  a = dice.matrices(m, k, batch_count, has_any_op ? dice.op() : CUBLAS_OP_T, has_inputs);
  b = dice.matrices(k, n, batch_count, has_any_op ? dice.op() : CUBLAS_OP_N, has_inputs);
  c = dice.matrices(m, n, batch_count, CUBLAS_OP_N, beta != Number());

  RandomMatrices result = c;
  for (int batch = 0; batch < batch_count; ++batch) {
    for (int index = 0; index < m * n; ++index) {
      const int row = index % m;
      const int column = index / m;
      Number sum;
      for (int p = 0; p < k && alpha != Number(); ++p)
        sum += after_op(a, batch, row, p) * after_op(b, batch, p, column);
      result.at(batch, row, column) =
          alpha * sum + (beta != Number() ? beta * c.at(batch, row, column) : Number());
    }
  }
  expected = result.values;
}

std::string GemmCase::describe() const {
  std::ostringstream text;
  text << m << "x" << n << "x" << k << " ops " << a.op << b.op << " batches " << batch_count
       << " alpha " << alpha << " beta " << beta;
  return text.str();
}

}  // namespace cublas_lazy::test
