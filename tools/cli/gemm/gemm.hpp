// cublas-lazy gemm: a timed and verified product.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/cli/common/exit_code.hpp"

namespace cublas_lazy::cli {

struct GemmOptions {
  int m = 1024;
  int n = 1024;
  int k = 1024;
  std::string type = "f32";
  std::string transa = "N";
  std::string transb = "N";
  int repeat = 0;  ///< 0 means as many as fit in a short while.
  uint64_t seed = 1;
  bool json = false;
};
std::vector<std::string> gemm_type_names();
ExitCode gemm(const GemmOptions& options);

}  // namespace cublas_lazy::cli
