// Reads what the system's loader would see in a shared library, without loading it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "loader/base/byte_source.hpp"
#include "loader/base/text.hpp"

namespace cublas_lazy {

// Bounds on the work and memory that one file can cause.
constexpr size_t most_segments = 256;
constexpr size_t most_dynamic_entries = 1024;  ///< In a DLL, the DLLs that it imports from.
constexpr size_t most_symbols = size_t{1} << 18;
constexpr size_t most_name_bytes = size_t{16} << 20;
constexpr size_t longest_name = 1024;  ///< Longer ones, which are none of NVIDIA's, are cut.
constexpr size_t largest_version_resource = size_t{64} << 10;
constexpr size_t most_note_bytes = size_t{64} << 10;

struct Import {
  std::string_view library;
  std::string_view function;
};

/// `any` takes programs too, larger tables, and ELF files for any 64-bit processor.
enum class FileKind { loadable_library, any };
constexpr size_t any_file_factor = 16;

class LibraryFile {
 public:
  static LibraryFile read_elf(const ByteSource& source,
                              FileKind kind = FileKind::loadable_library);  ///< Not on Windows.
  static LibraryFile read_pe(const ByteSource& source, FileKind kind = FileKind::loadable_library);

  LibraryFile() = default;
  LibraryFile(LibraryFile&&) = default;
  LibraryFile& operator=(LibraryFile&&) = default;
  // A copy's names would point into the original.
  LibraryFile(const LibraryFile&) = delete;
  LibraryFile& operator=(const LibraryFile&) = delete;
  ~LibraryFile() = default;

  /// Why this process cannot load the file; empty if nothing stands in the way.
  std::string defect;
  std::string_view soname;  ///< Of a DLL, the name that it was linked under.
  std::vector<std::string_view> needed;
  std::vector<std::string_view> exports;

  std::vector<Import> imports;  ///< By name, and not weak. An ELF file's name no library.
  std::string stated_version;   ///< "12.4.5" where a DLL's description ends in "Version 12.4.5".

  // An ELF file gives these, and its imports, only when it is read as `any`.
  std::string machine;
  std::string_view interpreter;        ///< The loader that a program names.
  bool skips_default_folders = false;  ///< It was linked with -z nodefaultlib.
  std::string_view rpath;
  std::string_view runpath;
  std::vector<std::string_view> notes;  ///< Each segment of them, or the section of ours.

  bool has_export(std::string_view name) const { return contains(exports, name); }

 private:
  friend class FileReader;
  std::vector<std::vector<char>> names_;
};

}  // namespace cublas_lazy
