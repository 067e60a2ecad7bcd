// Steers the system's loader where no auditor serves, by guessing what a program will ask for.
#pragma once

#include "tools/cli/run/run_settings.hpp"

namespace cublas_lazy::cli {

/// `program` is a path, or empty for any program. This may start CUDA in the calling process.
RunSettings search_paths_for(const std::string& program, const std::string& stand_ins,
                             bool will_start);

}  // namespace cublas_lazy::cli
