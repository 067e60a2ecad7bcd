// Tells a program that needs a library from one that only looks whether it is there.
#pragma once

#include "tools/cli/program/dependencies.hpp"

namespace cublas_lazy::cli {

/// For a dlopen that would fail. If it did not, such a program would take another library than it
/// does alone, or give up on finding two.
bool is_probe(const Request& request, const std::string& program, const Process& process);

}  // namespace cublas_lazy::cli
