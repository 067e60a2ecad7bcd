// What a program and its libraries ask of CUDA, whatever the node.
#pragma once

#include "tools/cli/program/dependencies.hpp"

namespace cublas_lazy::cli {

enum class Via { linked, named_in_code, shared_library, archive };
std::string_view name_of(Via via);

struct Use {
  Via via;
  std::string name;  ///< Of the library; for the archive, "cublas_lazy 0.1.0".
  std::string user;  ///< The first file that uses it.
  Library library;   ///< Of one of NVIDIA's.
  Version cublas_headers;
  Version runtime_headers;
  bool keeps_own_runtime = false;
  std::set<std::string> functions{};  // NOLINT(readability-redundant-member-init): for GCC.

  int major() const { return runtime_headers.major; }
  void set_major(int number);
  bool is_of_nvidia() const { return via == Via::linked || via == Via::named_in_code; }
  bool shows_functions() const { return via == Via::linked || via == Via::shared_library; }
  Component component() const { return component_of(library); }
};

struct Needs {
  std::vector<Use> uses;
  std::vector<std::string> not_covered;  ///< "cuDNN (libcudnn.so.9)".
  std::vector<std::string> not_found;    ///< Other than what the stand-ins replace.
  std::vector<std::string> damaged;      ///< The same, each as a sentence.
  std::vector<std::string> warnings;
  bool opens_driver = false;  ///< Its code names it.

  /// The functions that are imported from NVIDIA's libraries of a major.
  std::set<std::string> imported(Component component, int major) const;
  bool links(Library library, int major) const;
};

/// Searching the code for names takes as long as reading every file.
Needs needs_of(const Dependencies& dependencies, const Process& process, bool searches_code);

}  // namespace cublas_lazy::cli
