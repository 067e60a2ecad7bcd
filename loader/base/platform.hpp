// Which system this is built for, and what things are called there.
#pragma once

#include <string_view>

namespace cublas_lazy {

#ifdef _WIN32
constexpr bool is_windows = true;
#else
constexpr bool is_windows = false;
#endif

constexpr std::string_view path_list_separator = is_windows ? ";" : ":";
constexpr const char* home_variable = is_windows ? "USERPROFILE" : "HOME";

constexpr std::string_view driver_soname = is_windows ? "nvcuda.dll" : "libcuda.so.1";
constexpr std::string_view nvml_soname = is_windows ? "nvml.dll" : "libnvidia-ml.so.1";

}  // namespace cublas_lazy
