// cublas-lazy run: starts an unmodified program on libraries that fit.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/common/exit_code.hpp"

namespace cublas_lazy::cli {

struct RunOptions {
  std::vector<std::string> command;
  std::string stand_ins;
  std::string method;
  bool prints_environment = false;
  std::string shell = "sh";
  bool json = false;
};
/// Returns only if it does not become the program.
int run_program(const RunOptions& options);

/// What the auditor of such a program runs. It is no part of the interface.
int answer_auditor(const std::string& event, const std::vector<std::string>& fields);

}  // namespace cublas_lazy::cli
