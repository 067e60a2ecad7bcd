// Path arithmetic that never touches the disk. Paths are UTF-8 on Windows too.
#pragma once

#include <string>
#include <string_view>

#include "loader/base/platform.hpp"
#include "loader/base/text.hpp"

namespace cublas_lazy {

/// The first is the one that we write.
constexpr std::string_view slashes = is_windows ? "\\/" : "/";

inline bool has_slash_at(std::string_view path, size_t index) {
  return index < path.size() && slashes.find(path[index]) != std::string_view::npos;
}

/// The length of a leading "/"; on Windows, of "C:\" or of the "\\" before a server.
inline size_t root_length(std::string_view path) {
  if (!is_windows) return has_slash_at(path, 0) ? 1 : 0;
  if (has_slash_at(path, 2) && path[1] == ':') return 3;
  return has_slash_at(path, 0) && has_slash_at(path, 1) ? 2 : 0;
}

inline bool is_absolute(std::string_view path) { return root_length(path) > 0; }

inline std::string_view file_name(std::string_view path) {
  return path.substr(path.find_last_of(slashes) + 1);
}

/// Compares as the file system does.
inline bool is_same_name(std::string_view left, std::string_view right) {
  return is_windows ? equal_ignoring_case(left, right) : left == right;
}

inline bool name_starts_with(std::string_view name, std::string_view prefix) {
  return is_same_name(name.substr(0, prefix.size()), prefix);
}

inline bool is_named(std::string_view path, std::string_view name) {
  return is_same_name(file_name(path), name);
}

inline std::string parent_folder(std::string_view path) {
  const size_t slash = path.find_last_of(slashes);
  if (slash == std::string_view::npos) return {};
  return std::string(path.substr(0, std::max(slash, root_length(path))));
}

/// `name` can have several parts, with "/" between them on every system.
inline std::string join_path(std::string_view folder, std::string_view name) {
  std::string path = concat(folder, has_slash_at(folder, folder.size() - 1) ? "" : "/", name);
  if (is_windows) std::replace(path.begin(), path.end(), '/', slashes[0]);
  return path;
}

inline std::string_view without_trailing_slashes(std::string_view path) {
  const size_t shortest = std::max<size_t>(root_length(path), 1);
  while (path.size() > shortest && has_slash_at(path, path.size() - 1)) path.remove_suffix(1);
  return path;
}

}  // namespace cublas_lazy
