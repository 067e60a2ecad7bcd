// What only the routines above GEMM ask of it, under every plan: a triangle of C, a real diagonal,
// and blocks of the matrices in an array of pointers. Whole numbers keep every result exact.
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

INSTANTIATE_TEST_SUITE_P(Types, BuiltinGemmTriangle,
                         testing::Combine(testing::Values(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F,
                                                          CUDA_C_64F),
                                          testing::Bool()));

}  // namespace
}  // namespace cublas_lazy::test
