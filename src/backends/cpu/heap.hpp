// The memory that the cpu backend has handed out, so that bad frees and overruns become errors.
#pragma once

#include <cstddef>
#include <optional>

namespace cublas_lazy::cpu {

enum class MemoryKind { device, managed, pinned, registered };

struct Block {
  char* start;
  size_t size;
  MemoryKind kind;
  unsigned flags;
};

/// Null if there is not enough memory.
void* allocate(size_t size, MemoryKind kind, unsigned flags = 0);

/// Notes the caller's own memory; false if it overlaps a known block.
bool register_block(void* start, size_t size, unsigned flags);

/// False unless a block of this kind starts here. Managed memory counts as device memory.
bool release(void* start, MemoryKind kind);

std::optional<Block> block_at(const void* address);

/// Whether `count` runs of `width` bytes, `pitch` apart, stay inside the block that they start in.
/// Memory that we did not allocate is the caller's business, and passes.
bool stays_in_block(const void* start, size_t pitch, size_t width, size_t count);

/// Copies runs that may overlap. The caller has checked the bounds.
void copy_runs(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
               size_t count);

}  // namespace cublas_lazy::cpu
