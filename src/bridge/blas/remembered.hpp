// Settings that the loaded release has no place for, kept beside its handle or descriptor.
#pragma once

#include <cstdint>
#include <optional>

namespace cublas_lazy::bridge {

/// The keys for a cuBLAS handle. Those for a descriptor are its attribute numbers.
enum HandleKey : int {
  math_mode,
  sm_count_target,
  emulation_strategy,
  emulation_special_values,
  mantissa_control,
  most_mantissa_bits,
  mantissa_bit_offset,
};

/// It is forgotten when the owner is destroyed, or made anew at the same address.
void remember(const void* owner, int key, uint64_t value);
std::optional<uint64_t> recall(const void* owner, int key);

}  // namespace cublas_lazy::bridge
