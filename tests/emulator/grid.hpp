// Runs a grid on the CPU: one block after another, with a fiber for each CUDA thread. A thread runs
// until it meets a barrier or a warp-wide instruction.
#pragma once

#include <array>
#include <cstddef>
#include <functional>

namespace cublas_lazy::emulator {

struct Grid {
  std::array<unsigned, 3> blocks;
  int threads;
  size_t dynamic_shared_bytes;
  unsigned specialisation;
};

/// Returns when every thread has. Only one grid runs at a time.
void run(const Grid& grid, const std::function<void()>& kernel);

/// Ends the process over something that a GPU would trap on, or hang in.
[[noreturn]] void fault(const char* what);

// The rest is for the thread that is running.

struct Position {
  const Grid* grid;
  std::array<unsigned, 3> block;
  int thread;
};

extern Position position;

void sync_block();

/// Where the lanes of a warp leave their operands for one instruction. Each then calls sync_warp,
/// and reads what it needs.
void* warp_exchange();
constexpr size_t warp_exchange_bytes = 4096;
void sync_warp();

// Shared memory starts as 0xff in each block, which is NaN in every floating-point type.
void* static_shared(const void* variable, size_t bytes);
char* dynamic_shared();
unsigned shared_address(const char* pointer);

/// Faults unless the range is aligned to its size, and lies in shared memory.
char* shared_at(unsigned address, size_t bytes);

}  // namespace cublas_lazy::emulator
