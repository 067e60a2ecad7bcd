// Finds what the subcommands are pointed at.
#pragma once

#include <string>

#include "tools/cli/program/dependencies.hpp"

namespace cublas_lazy::cli {

/// The absolute path that a shell would start.
std::string find_program(const std::string& name);
Dependencies read_program(const std::string& name, const Process& process);
/// The one that was given, or else the one that was installed with this command.
std::string stand_in_folder(const std::string& given);

}  // namespace cublas_lazy::cli
