// The nvcc and ptxas that a build or a JIT compiler on this node would run.
#pragma once

#include <vector>

#include "loader/report/report.hpp"

namespace cublas_lazy::cli {

std::vector<Tool> find_compiler_tools();

}  // namespace cublas_lazy::cli
