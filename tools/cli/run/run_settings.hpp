// The settings with which the system's loader gives a program what this node can run.
#pragma once

#include <string>
#include <vector>

namespace cublas_lazy::cli {

struct Setting {
  const char* name;
  std::string value;
  bool is_list;  ///< The value then goes before what the variable holds.

  std::string whole_value() const;
};

/// Either search paths, or an auditor.
struct RunSettings {
  std::vector<std::string> library_path;
  std::vector<std::string> preload;
  // NOLINTBEGIN(readability-redundant-member-init): without {}, GCC warns where these are left out.
  std::string auditor_file{};
  std::string stand_ins{};
  std::string python_path{};  ///< On Windows, where Python loads without heeding PATH.
  // NOLINTEND(readability-redundant-member-init)

  std::vector<Setting> variables() const;
};

/// Whether the loader would read a path in one of its lists as it stands.
bool can_be_listed(const std::string& path);

}  // namespace cublas_lazy::cli
