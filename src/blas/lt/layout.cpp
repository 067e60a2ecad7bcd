#include "src/blas/lt/layout.hpp"

#include "loader/base/text.hpp"
#include "src/blas/lt/attributes.hpp"

namespace cublas_lazy::lt {
namespace {

Index extent(const Descriptor& layout, int attribute) {
  if (layout.bits(attribute) > INT32_MAX) layout.refuse(attribute, "sizes must fit in 31 bits");
  return layout.get<Index>(attribute);
}

}  // namespace

Layout::Layout(const void* descriptor, const void* data, bool may_repeat) {
  using namespace of_layout;
  const Descriptor layout(layout_kind, descriptor);
  const auto mode = layout.get<BatchMode>(batch_mode);
  if (mode != BatchMode::strided && mode != BatchMode::pointer_array)
    layout.refuse(batch_mode, "only strided batches and arrays of pointers are computed");
  layout.refuse_all_but({of_layout::type, order, rows, columns, leading_dimension,
                         of_layout::batch_count, batch_stride, batch_mode});
  if (layout.bits(order) > CUBLASLT_ORDER_ROW)
    layout.refuse(order, "only column order and row order are computed");
  type = layout.get<cudaDataType>(of_layout::type);
  if (!blas::element_type(type)) layout.refuse(of_layout::type, "this type is not computed");
  batch_count = layout.get<int32_t>(of_layout::batch_count);
  if (batch_count < 0) layout.refuse(of_layout::batch_count, "it is negative", invalid);
  is_by_rows = layout.bits(order) == CUBLASLT_ORDER_ROW;

  const Index length = extent(layout, is_by_rows ? columns : rows);
  const Index lines = extent(layout, is_by_rows ? rows : columns);
  const Index pitch = lines > 1 && length > 0 ? layout.get<Index>(leading_dimension) : length;
  if (pitch < length && (pitch != 0 || !may_repeat))
    layout.refuse(leading_dimension, "it is too small", invalid);
  if (pitch > INT32_MAX) extent(layout, leading_dimension);
  matrix = blas::dense(const_cast<void*>(data), blas::known_type(type), length, lines, pitch);
  matrix.is_pointer_array = mode == BatchMode::pointer_array;
  matrix.batch_step =
      matrix.is_pointer_array || batch_count < 2 ? 0 : layout.get<Index>(batch_stride);
  if (is_by_rows) matrix = blas::transposed(matrix);
}

Matrix Layout::operated(const Descriptor& operation, int attribute) const {
  if (operation.bits(attribute) > CUBLAS_OP_C)
    operation.refuse(attribute, "it is not N, T or C", invalid);
  return blas::with_operation(operation.get<cublasOperation_t>(attribute), matrix);
}

bool Layout::is_same_as(const Layout& other) const {
  return type == other.type && matrix.row_step == other.matrix.row_step &&
         matrix.column_step == other.matrix.column_step &&
         matrix.batch_step == other.matrix.batch_step;
}

void Layout::require_batch_like(const Layout& other) const {
  require(
      batch_count == other.batch_count && matrix.is_pointer_array == other.matrix.is_pointer_array,
      invalid, "the layouts differ in their batch count or batch mode");
}

void require_extent(const char* name, const Matrix& operand, Index rows, Index columns) {
  if (operand.rows == rows && operand.columns == columns) return;
  reject(invalid, "the sizes of the matrices do not match",
         concat(name, " is ", operand.rows, " by ", operand.columns, " and must be ", rows, " by ",
                columns));
}

}  // namespace cublas_lazy::lt
