// Finds what the subcommands are pointed at.
#pragma once

#include <string>

#include "tools/cli/program/dependencies.hpp"

namespace cublas_lazy::cli {

/// The absolute path that a shell would start.
std::string find_program(const std::string& name);
/// The same, but the working directory comes first. Throws if it is no program or library.
std::string file_to_check(const std::string& name);

const std::string& own_command();
/// One that was installed with this command.
std::string installed_file(const std::string& name);
/// The one that was given, or else the one that was installed with this command.
std::string stand_in_folder(const std::string& given);

}  // namespace cublas_lazy::cli
