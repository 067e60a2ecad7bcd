// The host twin of src/backends/gpu/device/ptx/thread.hpp.
#pragma once

#include "src/blas/ops/operands.hpp"
#include "tests/emulator/grid.hpp"

#define DEVICE inline
#define KERNEL(threads, resident_blocks)               \
  static constexpr int threads_in_a_block = (threads); \
  static

namespace cublas_lazy::builtin::ptx {

inline int thread_index() { return emulator::position.thread; }
inline Index block_index() { return emulator::position.block[0]; }
inline Index block_count() { return emulator::position.grid->blocks[0]; }
inline unsigned block_y() { return emulator::position.block[1]; }
inline unsigned block_z() { return emulator::position.block[2]; }
inline void reread_block(unsigned (&block)[3]) {
  for (size_t i = 0; i < 3; ++i) block[i] = emulator::position.block[i];
}
inline void sync_threads() { emulator::sync_block(); }
inline unsigned increment(unsigned* counter) { return (*counter)++; }
inline void raise_to(unsigned* place, unsigned least) { *place = *place < least ? least : *place; }
inline void load_16_bytes_if(bool is_wanted, unsigned (&to)[4], const void* from) {
  if (is_wanted && reinterpret_cast<Index>(from) % 16 != 0) emulator::fault("a misaligned load");
  for (int i = 0; i < 4; ++i) to[i] = is_wanted ? static_cast<const unsigned*>(from)[i] : 0;
}
inline unsigned specialisation_bits() { return emulator::position.grid->specialisation; }

// Grids run one at a time, and the others only steer the GPU's compilers.
inline void wait_for_prior_grid() {}
inline void release_next_grid() {}
inline void prefetch_to_l2(const void* /*address*/) {}
inline void compiler_fence() {}
inline void move_to_new_register(float& /*number*/) {}

template <class Value>
void advance(Value*& pointer, Index step) {
  pointer += step;
}

template <class Value>
Value* in_global_memory(Value* pointer) {
  return pointer;
}

template <class Value, int alignment = alignof(Value)>
Value& static_shared() {
  static const char variable = 0;
  return *static_cast<Value*>(emulator::static_shared(&variable, sizeof(Value)));
}

template <int alignment>
char* dynamic_shared() {
  return emulator::dynamic_shared();
}

using SharedAddress = unsigned;

inline SharedAddress shared_address(const void* pointer) {
  return emulator::shared_address(static_cast<const char*>(pointer));
}

}  // namespace cublas_lazy::builtin::ptx
