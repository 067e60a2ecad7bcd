// The emulator's entry points are checked against NVIDIA's cuda.h, and not against our own table.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <cstddef>

namespace cublas_lazy::emulator {

constexpr size_t memory_bytes = size_t{16} << 30;
constexpr unsigned most_shared_bytes = 99 << 10;

}  // namespace cublas_lazy::emulator
