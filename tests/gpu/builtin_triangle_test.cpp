// What only the routines above GEMM ask of it, under every plan: a triangle of C, a real diagonal,
// and blocks of the matrices in an array of pointers. Whole numbers keep every result exact.
#include <complex>
#include <random>

#include "src/backends/gpu/gemm/call.hpp"
#include "src/blas/ops/host_numbers.hpp"
#include "src/blas/ops/views.hpp"
#include "tests/api/device.hpp"

namespace cublas_lazy::test {
namespace {

using Whole = std::complex<double>;

class BuiltinGemmTriangle : public Device, public testing::WithParamInterface<Type> {
 protected:
  static constexpr Index order = 37;
  static constexpr Index depth = 150;
  /// The matrices start this many rows into their columns.
  static constexpr Index margin = 3;

  std::vector<Whole> whole_numbers(Index count) {
    const auto part = [&] { return std::uniform_int_distribution(-3, 3)(random); };
    std::vector<Whole> numbers(static_cast<size_t>(count));
    for (Whole& number : numbers) number = Whole(part(), is_complex(type) ? part() : 0);
    return numbers;
  }

  std::vector<char> encoded(const std::vector<Whole>& numbers) const {
    std::vector<char> bytes(numbers.size() * static_cast<size_t>(blas::size_of(type)));
    Index place = 0;
    for (const Whole number : numbers) {
      blas::store_real(bytes.data(), part_type, place++, number.real());
      if (is_complex(type)) blas::store_real(bytes.data(), part_type, place++, number.imag());
    }
    return bytes;
  }

  std::vector<double> parts_of(const std::vector<char>& bytes) const {
    std::vector<double> parts(bytes.size() / static_cast<size_t>(blas::size_of(part_type)));
    Index place = 0;
    for (double& part : parts) part = blas::load_real(bytes.data(), part_type, place++);
    return parts;
  }

  Scalar scalar(Whole number) const {
    Scalar made = blas::constant(type, 0);
    const std::vector<char> bytes = encoded({number});
    std::copy(bytes.begin(), bytes.end(), made.value);
    return made;
  }

  Matrix block_by_pointer(char* memory, Index columns) {
    Matrix whole = blas::dense(upload(std::vector{memory}), type, pitch, columns, pitch);
    whole.is_pointer_array = true;
    return blas::rows_of(whole, {margin, pitch});
  }

  static size_t place(Index row, Index column) {
    return static_cast<size_t>(margin + row + column * pitch);
  }

  std::vector<Whole> expected_for(const Matrix& triangle) const {
    std::vector<Whole> result = c;
    for (Index row = 0; row < order; ++row) {
      for (auto [column, end] = stored_columns(triangle, row); column < end; ++column) {
        Whole sum;
        for (Index k = 0; k < depth; ++k) sum += a[place(row, k)] * b[place(column, k)];
        const bool is_real = row == column && triangle.diagonal == Diagonal::real;
        const auto as_meant = [&](Whole number) { return is_real ? number.real() : number; };
        Whole& element = result[place(row, column)];
        element = as_meant(alpha * sum + beta * as_meant(element));
      }
    }
    return result;
  }

  static constexpr Index pitch = margin + order;
  const Type type = GetParam();
  const Type part_type = blas::real_type_of(type);
  std::mt19937 random{20261230};
  const Whole alpha{2, is_complex(type) ? -3.0 : 0.0};
  const Whole beta{-1, is_complex(type) ? 2.0 : 0.0};
  const std::vector<Whole> a = whole_numbers(pitch * depth);
  const std::vector<Whole> b = whole_numbers(pitch * depth);
  const std::vector<Whole> c = whole_numbers(pitch * order);
};

TEST_P(BuiltinGemmTriangle, EveryPlanWritesItAndNothingElse) {
  const std::vector<char> before = encoded(c);
  char* output = upload(before);
  const Matrix square = block_by_pointer(output, order);
  Product problem{scalar(alpha),
                  block_by_pointer(upload(encoded(a)), depth),
                  blas::transposed(block_by_pointer(upload(encoded(b)), depth)),
                  scalar(beta),
                  {}};
  problem.allows_tf32 = true;
  const Diagonal hermitian = is_complex(type) ? Diagonal::real : Diagonal::stored;
  for (const Matrix& triangle :
       {blas::lower_triangle(square, Diagonal::stored), blas::upper_triangle(square, hermitian)}) {
    problem.c = triangle;
    const std::vector<double> expected = parts_of(encoded(expected_for(triangle)));
    builtin::GemmCall call(problem, {});
    int split_plans = 0;
    for (const builtin::Plan& plan : all_plans(call.facts(), call.device())) {
      if (plan.splits > 2) continue;
      split_plans += plan.splits > 1 ? 1 : 0;
      ASSERT_EQ(cudaMemcpy(output, before.data(), before.size(), cudaMemcpyHostToDevice),
                cudaSuccess);
      ASSERT_TRUE(call.queue(plan));
      EXPECT_TRUE(parts_of(download(output, before.size())) == expected)
          << plan.kernel->name << " splits " << plan.splits;
    }
    EXPECT_GT(split_plans, 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Types, BuiltinGemmTriangle,
                         testing::Values(Type::f32, Type::f64, Type::c32, Type::c64));

}  // namespace
}  // namespace cublas_lazy::test
