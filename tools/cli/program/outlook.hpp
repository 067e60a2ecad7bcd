// How a node would serve a program. Like `select`, it touches neither disk nor driver.
#pragma once

#include "loader/select/select.hpp"
#include "loader/select/service.hpp"
#include "tools/cli/program/needs.hpp"

namespace cublas_lazy::cli {

/// cublas_lazy as it is built with those headers, which need not be this command's.
Caller caller_for(const Version& cublas_headers, const Version& runtime_headers,
                  bool keeps_own_runtime);

/// NVIDIA's library of this major that runs on the node and has all of `imported`, unless the
/// settings ask for something that only a stand-in gives. `loadable` is preferred if it fits.
const Candidate* fitting_library(const Facts& node, Component component, int major,
                                 const FunctionSet& imported, const std::string& loadable);

struct FunctionOutlook {
  std::string name;
  Served served;
};

struct UseOutlook {
  const Use* use;
  bool is_stand_in = false;
  bool needs_run = false;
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

  bool needs_run() const;
};

/// `here` says what the system's loader would find. It is null for another node.
Outlook outlook_of(const Needs& needs, const Facts& node, const Dependencies* here);

}  // namespace cublas_lazy::cli
