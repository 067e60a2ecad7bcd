#include "src/backends/cpu/heap.hpp"

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <new>

#include "loader/os/os.hpp"
#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"

namespace cublas_lazy::cpu {
namespace {

constexpr std::align_val_t alignment{256};  // What cudaMalloc promises.

struct Heap {
  os::Mutex mutex;
  std::map<const char*, Block> blocks;

  /// The last block that starts before `end`.
  const Block* before(const char* end) const {
    const auto after = blocks.lower_bound(end);
    return after == blocks.begin() ? nullptr : &std::prev(after)->second;
  }
};

Shared<Heap> shared_heap("cpu heap");

Heap& heap() { return shared_heap.get(); }

struct Deleter {
  void operator()(void* memory) const { ::operator delete(memory, alignment); }
};

}  // namespace

void* allocate(size_t size, MemoryKind kind, unsigned flags) {
  // An overcommitting kernel would grant it, and kill the process later.
  if (size > os::host_memory().total) return nullptr;
  std::unique_ptr<void, Deleter> memory(::operator new(size, alignment, std::nothrow));
  if (!memory) return nullptr;
  auto* start = static_cast<char*>(memory.get());
  const std::lock_guard lock(heap().mutex);
  heap().blocks[start] = {start, size, kind, flags};
  return memory.release();
}

bool register_block(void* start, size_t size, unsigned flags) {
  auto* first = static_cast<char*>(start);
  const std::lock_guard lock(heap().mutex);
  const Block* neighbour = heap().before(first + size);
  if (neighbour != nullptr && neighbour->start + neighbour->size > first) return false;
  heap().blocks[first] = {first, size, MemoryKind::registered, flags};
  return true;
}

bool release(void* start, MemoryKind kind) {
  const std::lock_guard lock(heap().mutex);
  const auto found = heap().blocks.find(static_cast<char*>(start));
  if (found == heap().blocks.end()) return false;
  const MemoryKind actual = found->second.kind;
  if ((actual == MemoryKind::managed ? MemoryKind::device : actual) != kind) return false;
  heap().blocks.erase(found);
  if (kind != MemoryKind::registered) Deleter()(start);
  return true;
}

std::optional<Block> block_at(const void* address) {
  if (address == nullptr) return std::nullopt;
  const auto* byte = static_cast<const char*>(address);
  const std::lock_guard lock(heap().mutex);
  const Block* block = heap().before(byte + 1);
  if (block == nullptr || byte >= block->start + block->size) return std::nullopt;
  return *block;
}

bool stays_in_block(const void* start, size_t pitch, size_t width, size_t count) {
  size_t span = 0;
  if (__builtin_mul_overflow(pitch, count - 1, &span) ||
      __builtin_add_overflow(span, width, &span) || span > PTRDIFF_MAX) {
    return false;
  }
  const auto* first = static_cast<const char*>(start);
  const std::optional<Block> block = block_at(first);
  return !block || block->kind == MemoryKind::registered ||
         span <= static_cast<size_t>(block->start + block->size - first);
}

void copy_runs(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
               size_t count) {
  if (to_pitch == width && from_pitch == width) {
    std::memmove(to, from, width * count);
    return;
  }
  for (size_t run = 0; run < count; ++run) {
    std::memmove(static_cast<char*>(to) + run * to_pitch,
                 static_cast<const char*>(from) + run * from_pitch, width);
  }
}

}  // namespace cublas_lazy::cpu
