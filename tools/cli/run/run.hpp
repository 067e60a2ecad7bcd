// cublas-lazy run: starts an unmodified program on libraries that fit.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/common/exit_code.hpp"

namespace cublas_lazy::cli {

struct RunOptions {
  std::vector<std::string> command;
  std::string stand_ins;
  bool prints_environment = false;
  std::string shell = "sh";
  bool json = false;
};
/// Returns only if it does not become the program.
int run_program(const RunOptions& options);

}  // namespace cublas_lazy::cli
