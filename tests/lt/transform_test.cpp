#include "tests/lt/library.hpp"
#include "tests/lt/problem.hpp"

namespace cublas_lazy::test {
namespace {

struct TransformTypes {
  cudaDataType input;
  cudaDataType output;
  cudaDataType scale;
};

class Transforms : public OnEitherLt {
 protected:
  static constexpr int batch_count = 2;

  /// Of whole numbers up to 2, whose sums below are exact in every type.
  Operand random_matrix(cudaDataType type, int rows, int columns) {
    Operand made{type, rows, columns, random() % 2 == 0, 0, 0, 0, {}};
    made.leading_dimension = (made.is_by_rows ? columns : rows) + static_cast<int>(random() % 3);
    made.stride = made.leading_dimension * (made.is_by_rows ? rows : columns) + 1;
    for (int i = 0; i < batch_count * made.stride; ++i)
      made.values.emplace_back(random() % 3, bench::is_complex(type) ? random() % 3 : 0);
    return made;
  }

  cublasLtMatrixLayoutOpaque_t layout_of(const Operand& matrix) const {
    cublasLtMatrixLayoutOpaque_t layout;
    LT(MatrixLayoutInit_internal)
    (&layout, sizeof layout, matrix.type, static_cast<uint64_t>(matrix.rows),
     static_cast<uint64_t>(matrix.columns), matrix.leading_dimension);
    const int order = matrix.is_by_rows ? 1 : 0;
    LT(MatrixLayoutSetAttribute)(&layout, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
    LT(MatrixLayoutSetAttribute)
    (&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch_count, sizeof batch_count);
    LT(MatrixLayoutSetAttribute)
    (&layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &matrix.stride, sizeof matrix.stride);
    return layout;
  }

  /// C = 2 op(A) + op(B). An operand without values is passed as null.
  cublasStatus_t transform(cudaDataType scale, const std::array<int, 3>& mode_and_operations,
                           const Operand& of_a, const Operand& of_b, Operand& of_c) {
    cublasLtMatrixTransformDescOpaque_t operation;
    LT(MatrixTransformDescInit_internal)(&operation, sizeof operation, scale);
    for (size_t i = 0; i < 3; ++i) LT(MatrixTransformDescSetAttribute)
    (&operation, static_cast<cublasLtMatrixTransformDescAttributes_t>(i + 1),
     &mode_and_operations[i], sizeof(int));
    const bench::Bytes scalars = bench::encode({2, of_b.values.empty() ? 0.0 : 1.0}, scale);
    const unsigned char* first = mode_and_operations[0] == 0 ? scalars.data() : upload(scalars);
    const auto on_device = [&](const Operand& matrix) {
      return matrix.values.empty() ? nullptr : upload(bench::encode(matrix.values, matrix.type));
    };
    std::array layouts{layout_of(of_a), layout_of(of_b), layout_of(of_c)};
    unsigned char* output = on_device(of_c);
    const cublasStatus_t status = LT(MatrixTransform)(
        lt_handle, &operation, first, on_device(of_a), layouts.data(), first + scalars.size() / 2,
        on_device(of_b), &layouts[1], output, &layouts[2], nullptr);
    of_c.values = bench::decode(
        download(output, of_c.values.size() * bench::element_size(of_c.type)), of_c.type);
    return status;
  }

  void expect_right_sum(TransformTypes types) {
    const int rows = 1 + static_cast<int>(random() % 70);
    const int columns = 1 + static_cast<int>(random() % 70);
    const std::array modes{static_cast<int>(random() % 2), static_cast<int>(random() % 3),
                           static_cast<int>(random() % 3)};
    const auto input = [&](int operation) {
      return operation == 0 ? random_matrix(types.input, rows, columns)
                            : random_matrix(types.input, columns, rows);
    };
    const Operand of_a = input(modes[1]);
    Operand of_b = input(modes[2]);
    if (random() % 3 == 0) of_b.values.clear();
    Operand of_c = random_matrix(types.output, rows, columns);
    std::vector<Number> expected = of_c.values;
    for (int i = 0; i < batch_count * rows * columns; ++i) {
      const int batch = i % batch_count, row = i / batch_count % rows,
                column = i / batch_count / rows;
      expected[of_c.place(batch, row, column)] =
          2.0 * of_a.operated(modes[1], batch, row, column) +
          (of_b.values.empty() ? 0 : of_b.operated(modes[2], batch, row, column));
    }
    EXPECT_EQ(transform(types.scale, modes, of_a, of_b, of_c), success);
    EXPECT_TRUE(of_c.values == expected)
        << "types " << types.input << " " << types.output << " " << types.scale << ", modes "
        << modes[0] << modes[1] << modes[2];
  }

  std::mt19937 random{20261230};
};

TEST_P(Transforms, AddAcrossOrdersOperationsAndTypes) {
  std::vector<TransformTypes> all{{CUDA_R_32F, CUDA_R_16F, CUDA_R_32F},
                                  {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
                                  {CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F}};
  for (const cudaDataType type :
       {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F, CUDA_R_16F, CUDA_R_32I})
    all.push_back({type, type, type});
  for (const cudaDataType type : {CUDA_R_16F, CUDA_R_16BF, CUDA_R_8I, CUDA_R_32I})
    all.push_back({type, type, CUDA_R_32F});
  for (const cudaDataType type : {CUDA_R_8U, e4m3, e5m2}) {
    if (whose == Whose::ours) all.push_back({type, type, CUDA_R_32F});
  }
  for (const TransformTypes types : all) {
    for (int i = 0; i < 6; ++i) expect_right_sum(types);
  }
}

TEST_P(Transforms, OtherTypesAndSizesAreRefused) {
  const Operand input = random_matrix(CUDA_R_32F, 5, 6);
  for (Operand output : {random_matrix(CUDA_R_8I, 5, 6), random_matrix(CUDA_R_32F, 5, 7)}) {
    const std::vector<Number> before = output.values;
    EXPECT_EQ(transform(CUDA_R_32F, {}, input, input, output),
              output.columns == 6 ? unsupported : invalid);
    EXPECT_TRUE(output.values == before);
  }
}

ON_EITHER_LT(Transforms);

}  // namespace
}  // namespace cublas_lazy::test
