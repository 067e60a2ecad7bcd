// The host twin of src/backends/gpu/device/ptx/lanes.hpp.
#pragma once

#include "tests/emulator/ptx/thread.hpp"

namespace cublas_lazy::builtin::ptx {

inline void sync_warp() { emulator::sync_warp(); }

template <int width>
unsigned shuffle(unsigned value, int lane) {
  auto* values = static_cast<unsigned*>(emulator::warp_exchange());
  const int own = thread_index() % 32;
  values[own] = value;
  emulator::sync_warp();
  return values[own / width * width + lane % width];
}

inline unsigned shuffle_xor(unsigned value, int bits) {
  return shuffle<32>(value, thread_index() % 32 ^ bits);
}

inline int uniform_warp_index() { return thread_index() / 32; }

}  // namespace cublas_lazy::builtin::ptx
