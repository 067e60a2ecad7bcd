#pragma once

#include <cstddef>

namespace cublas_lazy {

/// Some neighbours in a table. C++17 has no std::span.
template <class Row>
struct Span {
  const Row* first;
  const Row* last;

  const Row* begin() const { return first; }
  const Row* end() const { return last; }
  size_t size() const { return static_cast<size_t>(last - first); }
};

}  // namespace cublas_lazy
