// What one ELF or PE file says of its use of CUDA. Nothing in it is run.
#pragma once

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

struct Binary {
  std::string path;
  std::string defect;
  bool is_pe = false;
  std::string machine;
  std::vector<std::string> needed;
  std::vector<std::string> rpath;    ///< Searched before LD_LIBRARY_PATH.
  std::vector<std::string> runpath;  ///< Searched after it.
  std::vector<std::string> cuda_imports;
  std::optional<Note::Contents> note;
};

Binary read_binary(const std::string& path);

/// The covered libraries whose names stand anywhere in the file, as they do where it loads one.
std::set<std::string> libraries_named_in(const std::string& path);

}  // namespace cublas_lazy::cli
