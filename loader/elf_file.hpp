// Reads what the dynamic loader would see in a shared library, without loading it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "loader/byte_source.hpp"

namespace cublas_lazy {

// Bounds on the work and memory that one file can cause.
constexpr size_t most_elf_segments = 256;
constexpr size_t most_elf_dynamic_entries = 1024;
constexpr size_t most_elf_symbols = size_t{1} << 18;
constexpr size_t most_elf_string_bytes = size_t{16} << 20;
constexpr size_t longest_elf_name = 1024;

class ElfFile {
 public:
  static ElfFile read(const ByteSource& source);
  static ElfFile read(const std::string& path);

  ElfFile() = default;
  ElfFile(ElfFile&&) = default;
  ElfFile& operator=(ElfFile&&) = default;
  // A copy's names would point into the original.
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile() = default;

  /// Why this process cannot load the file; empty if nothing stands in the way.
  std::string defect;
  std::string_view soname;
  std::vector<std::string_view> needed;
  std::vector<std::string_view> exports;

  bool has_export(std::string_view name) const;

 private:
  friend class ElfReader;
  std::vector<char> strings_;
};

}  // namespace cublas_lazy
