// cublas-lazy doctor: what this node has, and what is chosen.
#pragma once

#include <string>

#include "tools/cli/common/exit_code.hpp"

namespace cublas_lazy::cli {

struct DoctorOptions {
  bool json = false;
  bool every_function = false;
  std::string colour = "auto";
};
ExitCode doctor(const DoctorOptions& options);

}  // namespace cublas_lazy::cli
