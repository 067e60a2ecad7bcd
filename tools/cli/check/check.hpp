// cublas-lazy check: whether a program will run on a node.
#pragma once

#include <string>

#include "tools/cli/common/exit_code.hpp"

namespace cublas_lazy::cli {

struct CheckOptions {
  std::string program;
  std::string report;
  std::string host;
  std::string stand_ins;
  bool json = false;
  bool every_function = false;
  std::string colour = "auto";
};
ExitCode check(const CheckOptions& options);

}  // namespace cublas_lazy::cli
