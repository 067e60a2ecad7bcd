#include "src/builtin/blas/tensor_map.hpp"

#include <algorithm>
#include <array>

#include "src/driver_calls.hpp"

namespace cublas_lazy::builtin {

bool is_aligned(const StoredBatch& batch) {
  const GemmMatrix& matrix = batch.matrix;
  const auto is_whole = [&](Index elements) {
    return elements % 16 * batch.element_bytes % 16 == 0;
  };
  // The host cannot see the pointers of an array. The kernels check for themselves.
  return is_whole(matrix.leading_dimension) &&
         (matrix.is_pointer_array ||
          (reinterpret_cast<uintptr_t>(matrix.data) % 16 == 0 && is_whole(matrix.batch_stride)));
}

bool suits_engine(const StoredBatch& batch) {
  const GemmMatrix& matrix = batch.matrix;
  const Index step_limit = (Index{1} << 40) / batch.element_bytes;
  return !matrix.is_pointer_array && matrix.data != nullptr && is_aligned(batch) &&
         matrix.leading_dimension < step_limit && matrix.batch_stride >= 0 &&
         matrix.batch_stride < step_limit;
}

bool describe(TensorMap& map, const StoredBatch& batch, int box_columns, bool rounds_to_tf32) {
  // The driver's numbers. Its types of 1, 2 and 4 plain bytes are 0, 1 and 2.
  constexpr int tf32 = 11, not_interleaved = 0, shuffles_128_bytes = 3, fetches_128_bytes = 2;
  constexpr int fills_with_zero = 0;
  const GemmMatrix& matrix = batch.matrix;
  const bool is_one = matrix.batch_stride == 0;
  // A complex number goes as two floats.
  const int part_bytes = std::min(batch.element_bytes, 4);
  const std::array<Index, 3> sizes{batch.rows * (batch.element_bytes / part_bytes), batch.columns,
                                   is_one ? 1 : batch.members};
  const std::array<Index, 2> steps{
      matrix.leading_dimension * batch.element_bytes,
      (is_one ? matrix.leading_dimension : matrix.batch_stride) * batch.element_bytes};
  const std::array<int, 3> box{box_line_bytes / part_bytes, box_columns, 1};
  const std::array<int, 3> every_element{1, 1, 1};
  return NEWER_DRIVER(cuTensorMapEncodeTiled, &map, rounds_to_tf32 ? tf32 : part_bytes / 2, 3U,
                      matrix.data, sizes.data(), steps.data(), box.data(), every_element.data(),
                      not_interleaved, shuffles_128_bytes, fetches_128_bytes, fills_with_zero) == 0;
}

}  // namespace cublas_lazy::builtin
