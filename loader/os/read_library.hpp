#pragma once

#include <string>

#include "loader/formats/library_file.hpp"

namespace cublas_lazy {

/// Reads a file in this system's format, ELF or PE, without loading it.
LibraryFile read_library(const std::string& path);

}  // namespace cublas_lazy
