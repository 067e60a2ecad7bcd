#include "loader/formats/loader_cache.hpp"

#include <cstring>
#include <unordered_set>

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"

namespace cublas_lazy {
namespace {

constexpr std::string_view old_magic = "ld.so-1.7.0";
constexpr size_t old_count_at = 12;
constexpr size_t old_header_size = 16;
constexpr size_t old_entry_size = 12;

constexpr std::string_view magic = "glibc-ld.so.cache1.1";
constexpr size_t count_at = 20;
constexpr size_t header_size = 48;
constexpr size_t entry_size = 24;
constexpr size_t name_in_entry = 4;
constexpr size_t path_in_entry = 8;
constexpr size_t abi_in_flags = 0xff00;  // Zero for 32-bit libraries.

constexpr size_t longest_path = 4096;

size_t word_at(std::string_view bytes, size_t offset) {
  uint32_t word = 0;
  if (offset + sizeof word <= bytes.size()) std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

std::string_view text_at(std::string_view bytes, size_t offset) {
  const std::string_view text =
      bytes.substr(std::min(word_at(bytes, offset), bytes.size()), longest_path);
  return text.substr(0, text.find('\0'));
}

std::string contents_of(const ByteSource& cache) {
  if (cache.size() > largest_loader_cache) return {};
  std::string contents(cache.size(), '\0');
  return cache.read(0, contents.data(), contents.size()) ? contents : "";
}

/// Those for 64 bits that have this name, or any name if it is empty.
std::vector<std::string_view> paths_in(std::string_view bytes, std::string_view soname) {
  if (starts_with(bytes, old_magic)) {
    // Before glibc 2.32 a table in an older format comes first.
    const size_t end = old_header_size + word_at(bytes, old_count_at) * old_entry_size;
    bytes.remove_prefix(std::min(bytes.find(magic, end), bytes.size()));
  }
  if (!starts_with(bytes, magic) || bytes.size() < header_size) return {};

  std::vector<std::string_view> paths;
  const size_t count =
      std::min(word_at(bytes, count_at), (bytes.size() - header_size) / entry_size);
  for (size_t index = 0; index < count; ++index) {
    const size_t entry = header_size + index * entry_size;
    if ((word_at(bytes, entry) & abi_in_flags) != 0 &&
        (soname.empty() || text_at(bytes, entry + name_in_entry) == soname))
      paths.push_back(text_at(bytes, entry + path_in_entry));
  }
  return paths;
}

}  // namespace

std::vector<std::string> folders_in_loader_cache(const ByteSource& cache, std::string_view soname) {
  const std::string contents = contents_of(cache);
  std::vector<std::string> folders;
  std::unordered_set<std::string_view> seen;
  const auto add_folders_with = [&](std::string_view name) {
    for (const std::string_view path : paths_in(contents, name)) {
      const std::string_view folder = path.substr(0, path.rfind('/'));
      if (is_absolute(folder) && seen.insert(folder).second) folders.emplace_back(folder);
    }
  };
  if (!soname.empty()) add_folders_with(soname);
  add_folders_with({});
  return folders;
}

std::vector<std::string> files_in_loader_cache(const ByteSource& cache, std::string_view soname) {
  const std::string contents = contents_of(cache);
  const std::vector<std::string_view> paths = paths_in(contents, soname);
  return {paths.begin(), paths.end()};
}

}  // namespace cublas_lazy
