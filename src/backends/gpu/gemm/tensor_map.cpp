#include "src/backends/gpu/gemm/tensor_map.hpp"

#include <algorithm>
#include <array>

#include "src/core/driver_api.hpp"

namespace cublas_lazy::builtin {

bool is_aligned(const StoredBatch& batch) {
  const GemmMatrix& matrix = batch.matrix;
  const auto is_whole = [&](Index elements) {
    return elements % 16 * batch.element_bytes % 16 == 0;
  };
  // The host cannot see the pointers of an array. The kernels check for themselves.
  return is_whole(matrix.leading_dimension) && is_whole(matrix.offset) &&
         (matrix.is_pointer_array ||
          (reinterpret_cast<uintptr_t>(matrix.data) % 16 == 0 && is_whole(matrix.batch_stride)));
}

int alignment_of(const StoredBatch& batch) {
  const GemmMatrix& matrix = batch.matrix;
  const Index steps =
      (batch.columns > 1 ? matrix.leading_dimension : 0) | matrix.batch_stride | matrix.offset;
  const Index starts =
      steps % cache_line_bytes * batch.element_bytes | cache_line_bytes |
      (matrix.is_pointer_array ? 0 : reinterpret_cast<intptr_t>(matrix.data) % cache_line_bytes);
  return static_cast<int>(starts & -starts);
}

bool suits_tma(const StoredBatch& batch) {
  const GemmMatrix& matrix = batch.matrix;
  const Index step_limit = (Index{1} << 40) / batch.element_bytes;
  return !matrix.is_pointer_array && matrix.data != nullptr && is_aligned(batch) &&
         matrix.leading_dimension < step_limit && matrix.batch_stride >= 0 &&
         matrix.batch_stride < step_limit;
}

bool encode_tensor_map(TensorMap& map, const StoredBatch& batch, int box_columns,
                       bool rounds_to_tf32) {
  const GemmMatrix& matrix = batch.matrix;
  const bool is_one = matrix.batch_stride == 0;
  // A wider element goes as several words.
  const int part_bytes = std::min(batch.element_bytes, 4);
  const auto type = rounds_to_tf32    ? driver::CU_TENSOR_MAP_DATA_TYPE_TFLOAT32
                    : part_bytes == 1 ? driver::CU_TENSOR_MAP_DATA_TYPE_UINT8
                    : part_bytes == 2 ? driver::CU_TENSOR_MAP_DATA_TYPE_UINT16
                                      : driver::CU_TENSOR_MAP_DATA_TYPE_UINT32;
  const auto wide = [](Index number) { return static_cast<unsigned long long>(number); };
  const auto narrow = [](int number) { return static_cast<uint32_t>(number); };
  const std::array sizes{wide(batch.rows * (batch.element_bytes / part_bytes)), wide(batch.columns),
                         wide(is_one ? 1 : batch.batch_count)};
  const std::array strides{
      wide(matrix.leading_dimension * batch.element_bytes),
      wide((is_one ? matrix.leading_dimension : matrix.batch_stride) * batch.element_bytes)};
  const std::array box{narrow(box_line_bytes / part_bytes), narrow(box_columns), narrow(1)};
  const std::array<uint32_t, 3> every_element{1, 1, 1};
  // A long row that streams from memory comes faster two lines at a time.
  constexpr Index least_streamed_bytes = 16 << 20;
  const bool is_streamed = matrix.is_k_major && batch.rows * batch.element_bytes >= 2048 &&
                           batch.rows * batch.columns * batch.element_bytes >= least_streamed_bytes;
  const auto promotion = is_streamed ? driver::CU_TENSOR_MAP_L2_PROMOTION_L2_256B
                                     : driver::CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
  static_assert(sizeof map == sizeof(driver::CUtensorMap));
  return driver::newer::cuTensorMapEncodeTiled(
             reinterpret_cast<driver::CUtensorMap*>(&map), type, 3, matrix.data, sizes.data(),
             strides.data(), box.data(), every_element.data(),
             driver::CU_TENSOR_MAP_INTERLEAVE_NONE, driver::CU_TENSOR_MAP_SWIZZLE_128B, promotion,
             driver::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == 0;
}

}  // namespace cublas_lazy::builtin
