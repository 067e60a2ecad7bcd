// How a node would serve a program. Like `select`, it touches neither disk nor driver.
#pragma once

#include "loader/select/select.hpp"
#include "loader/select/service.hpp"
#include "tools/cli/program/needs.hpp"
#include "tools/cli/program/supply.hpp"

namespace cublas_lazy::cli {

/// cublas_lazy as it is built with those headers, which need not be this command's.
Caller caller_for(const Version& cublas_headers, const Version& runtime_headers,
                  bool keeps_own_runtime);

struct FunctionOutlook {
  std::string name;
  Served served;
  bool is_unknown = false;  ///< It may be there after all.
};

struct UseOutlook {
  Use use;
  bool is_stand_in = false;
  bool is_left_to_fail = false;  ///< The program only tries this name among others.
  // NOLINTBEGIN(readability-redundant-member-init): without {}, GCC warns where these are left out.
  std::string server{};   ///< "cuBLAS 13.1.0", "the builtin backend".
  std::string problem{};  ///< Why nothing computes.
  /// Where the use does not show its functions, only those that would be unavailable.
  std::vector<FunctionOutlook> functions{};
  // NOLINTEND(readability-redundant-member-init)
};

struct Outlook {
  std::vector<UseOutlook> uses;
  std::string obstacle;  ///< Empty if all that the program is known to need is there.
  std::vector<std::string> reasons_to_run;

  bool needs_run() const { return !reasons_to_run.empty(); }
};

/// For another node, and for Windows. `here` says what the system's loader would find, or is null.
Supplies supplies_by_versions(const Needs& needs, const Facts& node, const Dependencies* here);

Outlook outlook_of(const Needs& needs, const Facts& node, const Supplies& supplies);

}  // namespace cublas_lazy::cli
