// What only the routines above GEMM ask of it, under every plan: a triangle of C or of A, a real
// diagonal, and blocks of the matrices in an array of pointers. Whole numbers keep every result
// exact.
#include <random>

#include "src/backends/gpu/gemm/call.hpp"
#include "src/blas/api/data_types.hpp"
#include "src/blas/ops/host_numbers.hpp"
#include "src/blas/ops/views.hpp"
#include "tests/api/device.hpp"
#include "tests/api/gemm_case.hpp"

namespace cublas_lazy::test {
namespace {

/// The type, and whether the matrices are given by arrays of pointers, which TMA cannot follow.
class BuiltinGemmTriangle : public Device,
                            public testing::WithParamInterface<std::tuple<cudaDataType, bool>> {
 protected:
  const bool is_by_pointer = std::get<bool>(GetParam());
  const Index order = is_by_pointer ? 37 : 150;
  static constexpr Index depth = 150;
  /// The matrices start this many rows into their columns.
  const Index margin = is_by_pointer ? 3 : 2;

  void SetUp() override {
    Device::SetUp();
    if (handle != nullptr && !is_by_pointer &&
        builtin::Launcher(nullptr).device().tier != Tier::hopper)
      GTEST_SKIP() << "only Hopper's kernels use TMA";
  }

  std::vector<Number> whole_numbers(Index count) {
    const auto part = [&] { return std::uniform_int_distribution(-3, 3)(random); };
    std::vector<Number> numbers(static_cast<size_t>(count));
    for (Number& number : numbers) number = Number(part(), is_complex(type) ? part() : 0);
    return numbers;
  }

  Scalar scalar(Number number) const {
    Scalar made = blas::constant(blas::known_type(type), 0);
    const Bytes bytes = encode({number}, type);
    std::copy(bytes.begin(), bytes.end(), made.value);
    return made;
  }

  Matrix block_in(void* memory, Index columns) {
    Matrix whole = blas::dense(is_by_pointer ? upload(std::vector{memory}) : memory,
                               blas::known_type(type), pitch, columns, pitch);
    whole.is_pointer_array = is_by_pointer;
    return blas::rows_of(whole, {margin, pitch});
  }

  size_t place(Index row, Index column) const {
    return static_cast<size_t>(margin + row + column * pitch);
  }

  std::vector<Number> expected_for(const Matrix& triangle) const {
    std::vector<Number> result = c;
    for (Index row = 0; row < order; ++row) {
      for (auto [column, end] = stored_columns(triangle, row); column < end; ++column) {
        Number sum;
        for (Index k = 0; k < depth; ++k) sum += a[place(row, k)] * b[place(column, k)];
        const bool is_real = row == column && triangle.diagonal == Diagonal::real;
        const auto as_meant = [&](Number number) { return is_real ? number.real() : number; };
        Number& element = result[place(row, column)];
        element = as_meant(alpha * sum + beta * as_meant(element));
      }
    }
    return result;
  }

  const Index pitch = margin + order;
  const cudaDataType type = std::get<cudaDataType>(GetParam());
  std::mt19937 random{20261230};
  const Number alpha{2, is_complex(type) ? -3.0 : 0.0};
  const Number beta{-1, is_complex(type) ? 2.0 : 0.0};
  const std::vector<Number> a = whole_numbers(pitch * depth);
  const std::vector<Number> b = whole_numbers(pitch * depth);
  const std::vector<Number> c = whole_numbers(pitch * order);
};

TEST_P(BuiltinGemmTriangle, EveryPlanWritesItAndNothingElse) {
  const Bytes before = encode(c, type);
  unsigned char* output = upload(before);
  const Matrix square = block_in(output, order);
  Product problem{scalar(alpha),
                  block_in(upload(encode(a, type)), depth),
                  blas::transposed(block_in(upload(encode(b, type)), depth)),
                  scalar(beta),
                  {}};
  problem.allows_tf32 = true;
  const Diagonal hermitian = is_complex(type) ? Diagonal::real : Diagonal::stored;
  for (const Matrix& triangle :
       {blas::lower_triangle(square, Diagonal::stored), blas::upper_triangle(square, hermitian)}) {
    problem.c = triangle;
    const std::vector<Number> expected = expected_for(triangle);
    builtin::GemmCall call({problem}, {});
    // So that a persistent grid takes several tiles, and shares its tail.
    if (!is_by_pointer) call.device().multiprocessors = 5;
    int split_plans = 0;
    for (const builtin::Plan& plan : all_plans(call.facts(), call.device())) {
      if (plan.splits > 2) continue;
      split_plans += plan.splits > 1 ? 1 : 0;
      ASSERT_EQ(cudaMemcpy(output, before.data(), before.size(), cudaMemcpyHostToDevice),
                cudaSuccess);
      ASSERT_TRUE(call.queue(plan));
      EXPECT_TRUE(decode(download(output, before.size()), type) == expected)
          << plan.kernel->name << " splits " << plan.splits;
    }
    EXPECT_GT(split_plans, 0);
  }
}

/// Its A is square.
class BuiltinGemmStructured : public BuiltinGemmTriangle {
 protected:
  Number meant_by(const Matrix& structured, bool is_transposed, Index row, Index k) const {
    const bool is_stored = blas::is_lower(structured) ? k <= row : k >= row;
    if (!is_stored && structured.symmetry == Symmetry::none) return 0;
    const Number number = a[is_stored != is_transposed ? place(row, k) : place(k, row)];
    if (row == k && structured.diagonal != Diagonal::stored)
      return structured.diagonal == Diagonal::unit ? 1 : number.real();
    const bool is_mirrored_conjugate = !is_stored && structured.symmetry == Symmetry::hermitian;
    return is_mirrored_conjugate != structured.is_conjugated ? std::conj(number) : number;
  }

  void expect_every_plan_right(bool is_lower, Symmetry symmetry, Diagonal diagonal,
                               bool is_transposed) {
    std::vector<Number> poisoned = a;
    for (Index at = 0; at < order * order; ++at) {
      const Index row = at % order, k = at / order;
      if (row == k ? diagonal == Diagonal::unit : (k > row) == is_lower)
        poisoned[place(row, k)] = NAN;
    }
    const Matrix square = block_in(upload(encode(poisoned, type)), order);
    Matrix structured = (is_lower ? blas::lower_triangle : blas::upper_triangle)(square, diagonal);
    structured.symmetry = symmetry;
    if (is_transposed)
      structured = blas::conjugated_if(is_complex(type), blas::transposed(structured));

    std::vector<Number> expected = c;
    for (Index at = 0; at < order * order; ++at) {
      const Index row = at % order, column = at / order;
      Number sum;
      for (Index k = 0; k < order; ++k)
        sum += meant_by(structured, is_transposed, row, k) * b[place(k, column)];
      expected[place(row, column)] = alpha * sum + beta * c[place(row, column)];
    }

    const Bytes before = encode(c, type);
    unsigned char* output = upload(before);
    builtin::GemmCall call({{scalar(alpha), structured, block_in(upload(encode(b, type)), order),
                             scalar(beta), block_in(output, order)}},
                           {});
    // So that a block takes several tiles.
    call.device().multiprocessors = is_transposed ? 4 : 7;
    const std::vector<builtin::Plan> plans = all_plans(call.facts(), call.device());
    EXPECT_FALSE(plans.empty());
    for (const builtin::Plan& plan : plans) {
      ASSERT_EQ(cudaMemcpy(output, before.data(), before.size(), cudaMemcpyHostToDevice),
                cudaSuccess);
      ASSERT_TRUE(call.queue(plan));
      EXPECT_TRUE(decode(download(output, before.size()), type) == expected)
          << plan.kernel->name << " splits " << plan.splits << " tail " << plan.shares_tail;
    }
  }
};

TEST_P(BuiltinGemmStructured, EveryPlanReadsOneTriangleOfA) {
  for (const int bits : {0, 1, 2, 3}) {
    SCOPED_TRACE(bits);
    const bool is_lower = bits % 2 == 1, is_transposed = bits / 2 == 1;
    expect_every_plan_right(is_lower, Symmetry::none, Diagonal::stored, is_transposed);
    expect_every_plan_right(is_lower, Symmetry::none, Diagonal::unit, is_transposed);
    expect_every_plan_right(is_lower, Symmetry::symmetric, Diagonal::stored, is_transposed);
    expect_every_plan_right(is_lower, Symmetry::hermitian, Diagonal::real, is_transposed);
  }
}

INSTANTIATE_TEST_SUITE_P(Types, BuiltinGemmStructured,
                         testing::Combine(testing::Values(CUDA_R_64F, CUDA_C_64F),
                                          testing::Values(false)));

INSTANTIATE_TEST_SUITE_P(Types, BuiltinGemmTriangle,
                         testing::Combine(testing::Values(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F,
                                                          CUDA_C_64F),
                                          testing::Bool()));

}  // namespace
}  // namespace cublas_lazy::test
