// Which of a node's libraries a program gets for one of NVIDIA's names.
#pragma once

#include <map>

#include "loader/facts/facts.hpp"
#include "tools/cli/program/binary.hpp"

namespace cublas_lazy::cli {

struct Supply {
  int major = 0;
  std::string path;               ///< Empty if there is nothing to load.
  std::optional<Candidate> real;  ///< Unless it is a stand-in or the driver.

  /// Why the loader is not left to itself. Empty if it is.
  std::string reason;
  bool replaces_a_failure = false;  ///< The loader would take a file that no setting rules out.

  bool is_probe = false;           ///< The program only tries this name, and does without it.
  bool is_our_own_choice = false;  ///< cublas_lazy asks, and says itself what it chose.
  std::string problem;             ///< Why it gets nothing that fits.

  bool was_read = false;          ///< The file itself, and not only its version.
  std::set<std::string> lacking;  ///< Of what the program imports.
};

/// By the name that was asked for.
using Supplies = std::map<std::string, Supply>;

/// NVIDIA's library of this major that runs on the node and has all of `imported` that we know,
/// unless the settings ask for what only a stand-in gives. `loadable` is preferred if it fits.
const Candidate* fitting_library(const Facts& node, Component component, int major,
                                 const std::set<std::string>& imported,
                                 const std::string& loadable);

/// For a name without a number: that of the node's own choice, or else the newest.
int usual_major(const Facts& node, Component component);

std::string stand_in_file(const std::string& stand_ins, Library library, int major);
std::string no_stand_in(const std::string& stand_ins, Library library, int major);

}  // namespace cublas_lazy::cli
