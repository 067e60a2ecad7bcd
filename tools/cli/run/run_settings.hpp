// The settings with which the system's loader gives a program what this node can run.
#pragma once

#include <string>
#include <vector>

namespace cublas_lazy::cli {

struct RunSettings {
  std::vector<std::string> library_path;  ///< Each goes before what its variable holds.
  std::vector<std::string> preload;
};

/// `program` is a path, or empty for any program. This may start CUDA in the calling process.
RunSettings settings_to_run(const std::string& program, const std::string& stand_ins);

}  // namespace cublas_lazy::cli
