// cublasLtMatrixTransform: C = alpha * op(A) + beta * op(B), across orders and some types.
#include "loader/base/text.hpp"
#include "src/blas/algorithms/multiply.hpp"
#include "src/blas/lt/lt.hpp"
#include "src/blas/lt/matmul_request.hpp"

namespace cublas_lazy::lt {
namespace {

bool is_transformed(Type input, Type output, Type scale) {
  const auto has_16_bits = [](Type type) { return type == Type::f16 || type == Type::bf16; };
  if (input != output) {
    return scale == Type::f32 && ((input == Type::f32 && has_16_bits(output)) ||
                                  (output == Type::f32 && has_16_bits(input)));
  }
  if (is_complex(output))
    return output != Type::ci8 && blas::real_type_of(scale) == blas::real_type_of(output);
  return !is_complex(scale) && !is_fp8(scale) && scale != Type::u8;
}

class Transform {
 public:
  Transform(const void* descriptor, const void* output_layout, void* output)
      : operation_(transform_kind, descriptor), c_(output_layout, output) {
    if (operation_.bits(of_transform::pointer_mode) > CUBLASLT_POINTER_MODE_DEVICE)
      operation_.refuse(of_transform::pointer_mode, "a transform takes single scalars");
    const std::optional<Type> scale =
        blas::element_type(operation_.get<cudaDataType>(of_transform::scale_type));
    if (!scale) operation_.refuse(of_transform::scale_type, "this type is not computed");
    scale_ = scale.value_or(Type::f32);
    const Scalar zero = blas::constant(scale_, 0);
    problem_ = {MatrixMap::sum, c_.matrix, {}, {}, zero, zero, c_.batch_count};
    problem_.a.type = problem_.b.type = c_.matrix.type;
  }

  /// A term that is absent needs an alpha of 0; as in cuBLAS, the second may be absent anyway.
  void take_term(bool is_first, const void* factor, const void* data, const void* layout) {
    const bool is_absent = data == nullptr || layout == nullptr;
    if (is_absent && !is_first) return;
    const Scalar scalar =
        blas::scalar_of({factor, scale_}, operation_.bits(of_transform::pointer_mode) != 0);
    if (blas::is_known_to_be(scalar, 0)) return;
    const char* name = is_first ? "A" : "B";
    const Layout term(layout, data, true);
    const Matrix matrix =
        term.operated(operation_, is_first ? of_transform::transa : of_transform::transb);
    require_extent(name, matrix, c_.matrix.rows, c_.matrix.columns);
    term.require_batch_like(c_);
    require(!input_type_ || input_type_ == matrix.type, unsupported, "A and B must have one type");
    input_type_ = matrix.type;
    if (c_.batch_count > 0) blas::check_operand(name, matrix, c_.batch_count);
    require(data != c_.matrix.data || data == nullptr ||
                (matrix.type == c_.matrix.type && matrix.row_step == c_.matrix.row_step &&
                 matrix.column_step == c_.matrix.column_step &&
                 matrix.batch_step == c_.matrix.batch_step),
            unsupported, "in place, a matrix cannot change its type, order or steps");
    (is_first ? problem_.a : problem_.b) = matrix;
    (is_first ? problem_.alpha : problem_.beta) = scalar;
  }

  void run(cudaStream_t stream) const {
    require(is_transformed(input_type_.value_or(c_.matrix.type), c_.matrix.type, scale_),
            unsupported, "this combination of types is not transformed");
    if (c_.batch_count == 0) return;
    blas::check_operand("C", c_.matrix, c_.batch_count);
    blas::map_by_columns(problem_, {stream});
  }

 private:
  Descriptor operation_;
  Layout c_;
  Type scale_;
  std::optional<Type> input_type_;
  MatrixMap problem_{};
};

cublasStatus_t transform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t operation,
                         const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                         const void* beta, const void* b, cublasLtMatrixLayout_t b_layout, void* c,
                         cublasLtMatrixLayout_t c_layout, cudaStream_t stream) {
  require_handle(handle);
  Transform call(operation, c_layout, c);
  call.take_term(true, alpha, a, a_layout);
  call.take_term(false, beta, b, b_layout);
  call.run(stream);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

void add_transform(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasLtMatrixTransform, transform);
}

}  // namespace cublas_lazy::lt
