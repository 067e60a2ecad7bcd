// Reads a module that the system's loader has mapped, and may not have relocated yet.
#pragma once

#include <link.h>

#include <cstddef>
#include <string_view>

namespace cublas_lazy::auditor {

bool needs(const link_map& module, std::string_view name);

/// Under an auditor glibc lays out thread-local storage before it loads the program's libraries.
/// What they need of the static kind must then fit into a small surplus, which is meant for dlopen.
class StaticTls {
 public:
  void add(const link_map& module);
  size_t bytes_needed() const;

 private:
  const link_map* first_ = nullptr;
  size_t static_bytes_ = 0;
  size_t other_bytes_ = 0;
};

}  // namespace cublas_lazy::auditor
