// Lt's numbers for the attributes and modes that we heed. Older headers lack many of their names.
#pragma once

#include <cstdint>

namespace cublas_lazy::lt {

namespace of_operation {
enum : int {
  compute_type,
  scale_type,
  pointer_mode,
  transa,
  transb,
  epilogue = 7,
  bias,
  bias_batch_stride = 10,
  aux,
  aux_leading_dimension,
  aux_batch_stride,
  alpha_vector_batch_stride,
  sm_count_target,
  a_scale = 17,
  b_scale,
  c_scale,
  d_scale,
  d_amax,
  aux_type,
  aux_scale,
  aux_amax,
  fast_accumulation,
  bias_type,
  a_scale_mode = 31,
  b_scale_mode,
  emulation = 38,
  batch_invariance = 41,
};
}  // namespace of_operation

namespace of_layout {
enum : int {
  type,
  order,
  rows,
  columns,
  leading_dimension,
  batch_count,
  batch_stride,
  batch_mode = 8,
  rows_array,
  columns_array,
  leading_dimension_array,
};
}  // namespace of_layout

namespace of_preference {
enum : int {
  search_mode,
  workspace_bytes,
  math_mode_mask,  ///< Only 11 has it.
  reduction_scheme_mask,
  alignment_of_a = 5,
  alignment_of_b,
  alignment_of_c,
  alignment_of_d,
  most_waves,
  implementation_mask = 12,
};
}  // namespace of_preference

namespace of_transform {
enum : int { scale_type, pointer_mode, transa, transb };
}  // namespace of_transform

namespace of_emulation {
constexpr int bit_count_pointer = 5;
}  // namespace of_emulation

enum class PointerMode : int32_t {
  host,
  device,
  vectors,
  alpha_vector_and_beta_0,
  alpha_vector_and_host_beta,
};

enum class BatchMode : int32_t { strided, pointer_array, grouped };

enum class ScaleMode : int32_t { single = 0, outer_vector = 3 };

/// The bits of an epilogue's number.
namespace epilogue_bit {
enum : uint32_t {
  none = 1,
  relu = 2,
  bias = 4,
  relu_gradient = 8,
  bias_gradient = 16,
  gelu = 32,
  gelu_gradient = 64,
  aux = 128,
  sums_of_a = 256,
  sums_of_b = 512,
};
}  // namespace epilogue_bit

}  // namespace cublas_lazy::lt
