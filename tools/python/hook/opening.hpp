// Gives a running process what `run` would. With no auditor, it follows a library's needs before
// the system's loader does, and loads what the command supplies: the loader then finds those names
// taken.
#pragma once

#include <optional>
#include <string>

namespace cublas_lazy::hook {

/// The module at `caller` is about to open `name`; an empty one is the program. Gives what to open
/// in its place, if any of cuBLAS, Lt, the runtime and the driver had to be supplied. Where the
/// loader `has_failed` by itself, even those that it should have found are loaded.
std::optional<std::string> prepare_to_open(const std::string& caller, const std::string& name,
                                           bool has_failed);

/// Loads the three libraries of a major, or throws the reason.
void preload(int major);

/// As JSON, with the libraries that are loaded as those in use.
std::string report();

}  // namespace cublas_lazy::hook
