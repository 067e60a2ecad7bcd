// cublas-lazy warm: has the driver compile the builtin kernels into its cache.
#pragma once

#include "tools/cli/common/exit_code.hpp"

namespace cublas_lazy::cli {

struct WarmOptions {
  int jobs = 0;  ///< 0 means one for each processor.
  bool json = false;
};
ExitCode warm(const WarmOptions& options);

}  // namespace cublas_lazy::cli
