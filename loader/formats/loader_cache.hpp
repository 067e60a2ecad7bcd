// Reads glibc's ld.so.cache: the libraries that the system loader finds without any path.
#pragma once

#include <string>
#include <vector>

#include "loader/base/byte_source.hpp"

namespace cublas_lazy {

constexpr size_t largest_loader_cache = size_t{16} << 20;

/// The folders of all cached libraries, each once. Those that hold `soname` come first, in the
/// order in which the system loader tries them. Empty if the cache cannot be understood.
std::vector<std::string> folders_in_loader_cache(const ByteSource& cache,
                                                 std::string_view soname = {});

/// Those that have this name, in that order.
std::vector<std::string> files_in_loader_cache(const ByteSource& cache, std::string_view soname);

}  // namespace cublas_lazy
