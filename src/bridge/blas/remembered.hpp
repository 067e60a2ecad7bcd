// Settings that the loaded release has no place for, kept beside its handle or descriptor.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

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
  environment_mode,
  xt_device,
  legacy_stream,  ///< Its owner is null.
};

/// It is forgotten when the owner is destroyed, or made anew at the same address.
void remember(const void* owner, int key, uint64_t value);
std::optional<uint64_t> recall(const void* owner, int key);

/// What to bind an entry point to in the place of `function`. Any module may destroy an owner, and
/// its address can then become another's.
void* forgetting_first(std::string_view name, void* function);

}  // namespace cublas_lazy::bridge
