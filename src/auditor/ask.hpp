// Runs the command from within the system's loader, unnoticed by the program.
#pragma once

#include "src/auditor/protocol.hpp"
#include "src/auditor/start.hpp"

namespace cublas_lazy::auditor {

/// The program's, without what would steer the command's own loader. `library_path` is
/// LD_LIBRARY_PATH as the program's loader has read it.
Environment environment_for_command(char* const* entries, const std::string& library_path);

/// There are no fields if the command cannot be run, or fails.
Fields ask(const std::string& command, const char* event, const Fields& question,
           const Environment& environment);

}  // namespace cublas_lazy::auditor
