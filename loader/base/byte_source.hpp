// Random access to bytes, so that file readers can be tested and fuzzed in memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cublas_lazy {

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  virtual uint64_t size() const = 0;

  /// False unless all `count` bytes were read.
  virtual bool read(uint64_t offset, void* into, size_t count) const = 0;

  bool holds(uint64_t offset, uint64_t count) const {
    return offset <= size() && count <= size() - offset;
  }
};

}  // namespace cublas_lazy
