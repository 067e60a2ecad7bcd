#include "tests/emulator/grid.hpp"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace cublas_lazy::emulator {
namespace {

namespace context = boost::context;

constexpr size_t stack_bytes = size_t{256} << 10;
constexpr size_t warp_size = 32;

struct Stack {
  const void* bottom = nullptr;
  size_t size = 0;
};

// ASan must be told when a fiber is left for another stack, and then learns which it came from.
#ifdef __SANITIZE_ADDRESS__
void leave(void** fake_stack, const Stack& to) {
  __sanitizer_start_switch_fiber(fake_stack, to.bottom, to.size);
}
void arrive(void* fake_stack, Stack& from) {
  __sanitizer_finish_switch_fiber(fake_stack, &from.bottom, &from.size);
}
#else
void leave(void** /*fake_stack*/, const Stack& /*to*/) {}
void arrive(void* /*fake_stack*/, Stack& /*from*/) {}
#endif

/// Gives control to another fiber until that gives it back.
void switch_to(context::fiber& other, Stack& its_stack) {
  void* fake_stack = nullptr;
  leave(&fake_stack, its_stack);
  other = std::move(other).resume();
  arrive(fake_stack, its_stack);
}

enum class State { ready, at_warp_barrier, at_block_barrier, exited };

/// Its fiber never ends, and serves this thread of every block.
class Thread {
 public:
  Thread() {
    context::protected_fixedsize_stack allocator(stack_bytes);
    const context::stack_context stack = allocator.allocate();
    stack_ = {static_cast<char*>(stack.sp) - stack.size, stack.size};
    fiber_ = {std::allocator_arg, context::preallocated(stack.sp, stack.size, stack), allocator,
              [this](context::fiber&& scheduler) -> context::fiber {
                scheduler_ = std::move(scheduler);
                arrive(nullptr, scheduler_stack_);
                for (;;) {
                  (*kernel)();
                  stop_at(State::exited);
                }
              }};
  }

  void resume() { switch_to(fiber_, stack_); }

  void stop_at(State reached) {
    state = reached;
    switch_to(scheduler_, scheduler_stack_);
  }

  const std::function<void()>* kernel = nullptr;
  State state = State::exited;
  size_t warp_instructions = 0;

 private:
  context::fiber fiber_;
  context::fiber scheduler_;
  Stack stack_;
  Stack scheduler_stack_;
};

/// Exactly as large as asked, so that ASan sees an overrun.
class SharedMemory {
 public:
  explicit SharedMemory(size_t bytes)
      : data_(static_cast<char*>(operator new(bytes, alignment))), size_(bytes) {
    std::memset(data_, 0xff, bytes);
  }
  ~SharedMemory() { operator delete(data_, alignment); }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  char* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  static constexpr std::align_val_t alignment{128};
  char* data_;
  size_t size_;
};

std::mutex one_grid_at_a_time;
std::array<Thread*, 1024> threads;
/// Addresses count from 0 in the dynamic memory, and from a multiple of this in a static variable.
constexpr unsigned shared_window_bytes = 1 << 20;
std::map<const void*, SharedMemory> static_memory;
std::unique_ptr<SharedMemory> dynamic_memory;

/// Two, since a lane may start its next instruction before the others have read the last one's.
alignas(16) char exchanges[2][warp_exchange_bytes];

Thread& running() { return *threads[static_cast<size_t>(position.thread)]; }

/// Until each lane has exited or waits for the block.
void run_warp(size_t first, size_t end) {
  for (State runnable = State::ready;; runnable = State::at_warp_barrier) {
    size_t waiting = 0;
    for (size_t index = first; index < end; ++index) {
      position.thread = static_cast<int>(index);
      if (running().state == runnable) running().resume();
      waiting += running().state == State::at_warp_barrier ? 1U : 0U;
    }
    if (waiting == 0) return;
    if (waiting < warp_size) fault("only some lanes reached a warp-wide instruction");
  }
}

void run_block(const Grid& grid, const std::function<void()>& kernel) {
  const auto count = static_cast<size_t>(grid.threads);
  static_memory.clear();
  dynamic_memory = std::make_unique<SharedMemory>(grid.dynamic_shared_bytes);
  for (size_t index = 0; index < count; ++index) {
    if (threads[index] == nullptr) threads[index] = new Thread;
    threads[index]->kernel = &kernel;
    threads[index]->state = State::ready;
    threads[index]->warp_instructions = 0;
  }
  for (bool is_running = true; is_running;) {
    for (size_t first = 0; first < count; first += warp_size)
      run_warp(first, std::min(first + warp_size, count));
    is_running = false;
    for (size_t index = 0; index < count; ++index) {
      if (threads[index]->state == State::exited) continue;
      threads[index]->state = State::ready;
      is_running = true;
    }
  }
}

}  // namespace

Position position;

void run(const Grid& grid, const std::function<void()>& kernel) {
  const std::lock_guard lock(one_grid_at_a_time);
  position.grid = &grid;
  auto& [x, y, z] = position.block;
  for (z = 0; z < grid.blocks[2]; ++z) {
    for (y = 0; y < grid.blocks[1]; ++y) {
      for (x = 0; x < grid.blocks[0]; ++x) run_block(grid, kernel);
    }
  }
  position.grid = nullptr;
}

void fault(const char* what) {
  const auto [x, y, z] = position.block;
  std::fprintf(stderr, "emulator: thread %d of block (%u, %u, %u): %s\n", position.thread, x, y, z,
               what);
  std::abort();
}

void sync_block() { running().stop_at(State::at_block_barrier); }

void* warp_exchange() { return exchanges[running().warp_instructions++ % 2]; }

void sync_warp() { running().stop_at(State::at_warp_barrier); }

void* static_shared(const void* variable, size_t bytes) {
  return static_memory.try_emplace(variable, bytes).first->second.data();
}

char* dynamic_shared() { return dynamic_memory->data(); }

unsigned shared_address(const char* pointer) {
  unsigned start = 0;
  for (const auto& [variable, memory] : static_memory) {
    start += shared_window_bytes;
    if (const auto offset =
            reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(memory.data());
        offset < memory.size())
      return start + static_cast<unsigned>(offset);
  }
  return static_cast<unsigned>(pointer - dynamic_shared());
}

char* shared_at(unsigned address, size_t bytes) {
  if (address % bytes != 0) fault("a misaligned address in shared memory");
  const size_t window = address / shared_window_bytes;
  const size_t offset = address % shared_window_bytes;
  if (window > static_memory.size()) fault("an address past the shared memory");
  const SharedMemory& memory =
      window == 0 ? *dynamic_memory
                  : std::next(static_memory.begin(), static_cast<ptrdiff_t>(window - 1))->second;
  if (offset + bytes > memory.size()) fault("an address past the shared memory");
  return memory.data() + offset;
}

}  // namespace cublas_lazy::emulator
