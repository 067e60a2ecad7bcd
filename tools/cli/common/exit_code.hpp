// How a subcommand ends.
#pragma once

#include <stdexcept>

namespace cublas_lazy::cli {

enum ExitCode { exit_good = 0, exit_no = 1, exit_usage = 2 };

/// Ends the command with exit_usage.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace cublas_lazy::cli
