// What the hook asks of the operating system. Each platform implements it.
#pragma once

#include "loader/discover/places.hpp"
#include "src/auditor/protocol.hpp"

namespace cublas_lazy::hook {

/// From now on, whatever opens a library in this process goes through opening.hpp first.
void install();

/// With the search path that the system's loader uses.
Process this_process();

/// There are no fields if the command cannot be run, or fails.
auditor::Fields ask(const std::string& command, const char* event, auditor::Fields question);

}  // namespace cublas_lazy::hook
