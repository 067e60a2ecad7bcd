#include "tools/cli/program/names_in_code.hpp"

#include <map>

#include "loader/base/text.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/os/os.hpp"
#include "tools/cli/program/binary.hpp"

namespace cublas_lazy::cli {
namespace {

constexpr size_t most_names = 32;
constexpr size_t longest_folder = 1024;
constexpr size_t longest_ending = 32;

/// Empty unless the whole string that leads up to a name is a folder.
std::string_view folder_at_end_of(std::string_view before) {
  const std::string_view text = before.substr(before.rfind('\0') + 1);
  const bool is_folder =
      ends_with(text, "/") && (text[0] == '/' || text[0] == '$' || text[0] == '.');
  return is_folder && text.size() < longest_folder && text.find('%') == std::string_view::npos
             ? text
             : "";
}

void add_name_at(std::string_view bytes, size_t at, std::string_view start,
                 std::set<std::string>& names) {
  const std::string_view rest = bytes.substr(at + start.size(), longest_ending / 2);
  const std::string_view ending = rest.substr(0, rest.find('\0'));
  if (ending.size() == rest.size()) return;
  const bool is_dll = ends_with(start, "_");
  const std::optional<KnownLibrary> covered = covered_library(start);
  if (covered && !is_dll &&
      (ending == "." || starts_with(ending, ".%") || starts_with(ending, ".{"))) {
    for (int major = oldest_caller_major; major <= newest_known_major; ++major)
      names.insert(soname_of(covered->library, major));
  } else if (is_dll ? !ending.empty() && is_digit(ending[0]) && ends_with(ending, ".dll")
                    : ending.find_first_not_of("0123456789.") == std::string_view::npos) {
    names.insert(concat(folder_at_end_of(bytes.substr(0, at)), start, ending));
  }
}

std::set<std::string> search_for_names(const os::File& source) {
  constexpr uint64_t piece_size = 1 << 20;
  constexpr uint64_t most_bytes = uint64_t{2} << 30;
  std::set<std::string> names;
  std::string piece;
  for (uint64_t first = 0; first < std::min(source.size(), most_bytes); first += piece_size) {
    const size_t before = std::min<uint64_t>(first, longest_folder);
    piece.resize(before + std::min(piece_size + longest_ending, source.size() - first));
    if (!source.read(first - before, piece.data(), piece.size())) break;
    for (const std::string_view start : {"libcublas.so", "libcublasLt.so", "libcudart.so",
                                         "libcuda.so", "cublas64_", "cublasLt64_", "cudart64_"}) {
      for (size_t at = piece.find(start, before);
           at < before + piece_size && names.size() < most_names; at = piece.find(start, at + 1))
        add_name_at(piece, at, start, names);
    }
  }
  return names;
}

}  // namespace

const std::set<std::string>& libraries_named_in(const std::string& path) {
  static std::map<std::string, std::set<std::string>> by_path;
  const auto [entry, is_new] = by_path.try_emplace(path);
  if (is_new) entry->second = search_for_names(os::File(path));
  return entry->second;
}

}  // namespace cublas_lazy::cli
