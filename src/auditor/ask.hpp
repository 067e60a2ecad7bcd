// Runs the command from within the system's loader, unnoticed by the program.
#pragma once

#include "src/auditor/protocol.hpp"
#include "src/auditor/start.hpp"

namespace cublas_lazy::auditor {

/// There are no fields if the command cannot be run, or fails.
Fields ask(const std::string& command, const char* event, const Fields& question,
           const Environment& environment);

}  // namespace cublas_lazy::auditor
