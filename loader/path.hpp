// Path arithmetic that never touches the disk.
#pragma once

#include <string>
#include <string_view>

#include "loader/text.hpp"

namespace cublas_lazy {

inline bool is_absolute(std::string_view path) { return starts_with(path, "/"); }

inline std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline std::string parent_folder(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

inline std::string join_path(std::string_view folder, std::string_view name) {
  return concat(folder, ends_with(folder, "/") ? "" : "/", name);
}

inline std::string_view without_trailing_slashes(std::string_view path) {
  while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
  return path;
}

}  // namespace cublas_lazy
