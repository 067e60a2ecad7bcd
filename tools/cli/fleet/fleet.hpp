// cublas-lazy fleet: a summary of many nodes' reports.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/common/exit_code.hpp"

namespace cublas_lazy::cli {

struct FleetOptions {
  std::vector<std::string> sources;
  std::string program;
  bool json = false;
  std::string colour = "auto";
};
ExitCode fleet(const FleetOptions& options);

}  // namespace cublas_lazy::cli
