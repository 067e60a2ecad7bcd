// Many calls gained arguments under a numbered name in 12, and under their plain name in 13.
#pragma once

#include <algorithm>

#include "src/bridge/native.hpp"

namespace cublas_lazy::bridge {

struct Names {
  const char* plain;
  const char* numbered;

  /// The one that takes the added arguments in the loaded runtime, or null.
  const char* newer_form() const {
    return runtime_major() >= 13 ? plain : has_native(numbered) ? numbered : nullptr;
  }
};

/// The size of a cudaGraphEdgeData, which is all zeros for an ordinary edge.
constexpr size_t edge_data_size = 8;

inline void require_ordinary_edges(const void* edge_data, size_t count) {
  const auto* bytes = static_cast<const char*>(edge_data);
  if (bytes != nullptr &&
      std::any_of(bytes, bytes + count * edge_data_size, [](char byte) { return byte != 0; })) {
    unsupported(Component::runtime, "edges with data need CUDA 12.3 or newer");
  }
}

}  // namespace cublas_lazy::bridge
