// What NVIDIA's libraries are called on this system, and what a name reveals.
#pragma once

#include <optional>
#include <string_view>

#include "loader/base/version.hpp"
#include "loader/catalog/catalog.hpp"

namespace cublas_lazy {

/// "libcublas", or on Windows "cublas64".
std::string_view file_stem(Library library);

/// Whether `name` is that of the library `stem`, with any version, or with the hash that wheel
/// builders add.
bool is_library_name(std::string_view name, std::string_view stem);

std::optional<Library> library_of_soname(std::string_view soname);

/// The numbers after ".so." in a file name or soname, or after "64_" in a DLL's.
std::optional<ParsedVersion> version_in_name(std::string_view name);

}  // namespace cublas_lazy
