// cublas-lazy run: starts an unmodified program on libraries that fit.
#pragma once

#include <string>
#include <vector>

#include "loader/base/platform.hpp"
#include "tools/cli/common/exit_code.hpp"
#include "tools/cli/run/run_settings.hpp"

namespace cublas_lazy::cli {

struct RunOptions {
  std::vector<std::string> command;
  std::string stand_ins;
  std::string method;
  bool prints_environment = false;
  std::string shell = is_windows ? "powershell" : "sh";
  bool json = false;
};
/// Returns only if it does not become the program.
int run_program(const RunOptions& options);

void print_settings(const RunSettings& settings, const RunOptions& options);

/// Says so, and gives the exit code that shells and env give.
int cannot_run(const std::string& program, const std::string& cause, bool is_missing);

// Each platform implements these two.
RunSettings settings_for(const RunOptions& options, const std::string& program,
                         const std::string& stand_ins);
int start_program(const std::vector<std::string>& command, const RunSettings& settings);

/// What the auditor of such a program runs. It is no part of the interface.
int answer_auditor(const std::string& event, const std::vector<std::string>& fields);

}  // namespace cublas_lazy::cli
