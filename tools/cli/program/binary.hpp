// What one ELF or PE file says of its use of CUDA. Nothing in it is run.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "loader/catalog/catalog.hpp"
#include "loader/formats/note.hpp"

namespace cublas_lazy::cli {

/// A library of NVIDIA's or ours, known by the name that it has on Linux or on Windows.
struct KnownLibrary {
  enum class Kind { covered, ours, driver, not_covered };

  Kind kind;
  Library library;    ///< Of one that is covered.
  std::string title;  ///< "cuDNN".
  int major;          ///< 0 if the name has none.
};

std::optional<KnownLibrary> known_library(std::string_view file_name);

/// Null unless that is a name of cuBLAS, Lt or the runtime. It may be a path.
std::optional<KnownLibrary> covered_library(std::string_view name);

/// On this system.
std::string soname_of(Library library, int major);

/// A search path as the loader reads it, where an empty entry means the working directory.
std::vector<std::string> folders_in(std::string_view list, std::string_view separators);

struct Binary {
  std::string path;
  std::string defect;
  bool is_pe = false;
  bool skips_default_folders = false;
  bool wraps_dlopen = false;  ///< As a sanitizer does, which then seems to ask for every library.
  std::string machine;
  std::string soname;
  std::string interpreter;  ///< Empty for a library.
  std::vector<std::string> needed;
  std::vector<std::string> rpath;    ///< Searched before LD_LIBRARY_PATH.
  std::vector<std::string> runpath;  ///< Searched after it.
  std::vector<std::string> cuda_imports;
  std::set<std::string> cuda_exports;
  std::optional<Note::Contents> note;

  bool is_stand_in() const;
  /// Whether it is NVIDIA's library of this kind, or poses as that.
  bool is(Library library) const;
};

/// By its soname; 0 unless it is cuBLAS, Lt or the runtime.
int major_of(const Binary& file);

/// Each file is read once.
const Binary& read_binary(const std::string& path);

using BinariesByPath = std::map<std::string, Binary>;

/// For a process with threads, or in which files change. While it lives, what this thread reads is
/// kept in `cache`.
class OwnBinaryCache {
 public:
  explicit OwnBinaryCache(BinariesByPath& cache);
  ~OwnBinaryCache();
  OwnBinaryCache(const OwnBinaryCache&) = delete;
  OwnBinaryCache& operator=(const OwnBinaryCache&) = delete;

 private:
  BinariesByPath* outer_;
};

}  // namespace cublas_lazy::cli
