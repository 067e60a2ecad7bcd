// The emulator's entry points are checked against NVIDIA's cuda.h, and not against our own table.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <cstddef>
#include <cstdlib>

/// For the forms of a call that the header does not declare, or redirects to a later one.
#define EXPORTED extern "C" __attribute__((visibility("default"))) CUresult

namespace cublas_lazy::emulator {

inline long setting(const char* name, long otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atol(text) : otherwise;
}

inline size_t memory_bytes() { return static_cast<size_t>(setting("EMULATOR_MIB", 16384)) << 20; }

constexpr unsigned most_shared_bytes = 99 << 10;

}  // namespace cublas_lazy::emulator
