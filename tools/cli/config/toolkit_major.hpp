// Which CUDA major a build that is started here would compile with.
#pragma once

#include <string>

namespace cublas_lazy::cli {

struct ToolkitMajor {
  int major = 0;  ///< 0 if no toolkit is found.
  std::string source;
};

/// Throws if the variables and the nvcc on PATH disagree, since a build may follow either.
ToolkitMajor toolkit_major();

}  // namespace cublas_lazy::cli
