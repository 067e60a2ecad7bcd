// What our own shared libraries are called on this system.
#pragma once

#include <string_view>

#include "loader/base/path.hpp"

namespace cublas_lazy {

inline bool is_our_shared_library(std::string_view soname) {
  return name_starts_with(soname, is_windows ? "cublas_lazy_shared" : "libcublas_lazy");
}

/// The library that does the work of the stand-ins, which have NVIDIA's names.
inline bool is_stand_in_core(std::string_view soname) {
  return name_starts_with(soname, is_windows ? "cublas_lazy_stand_in" : "libcublas_lazy_stand_in");
}

}  // namespace cublas_lazy
