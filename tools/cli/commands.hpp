// The subcommands, apart from how their options are spelled.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cublas_lazy::cli {

enum ExitCode { exit_good = 0, exit_no = 1, exit_usage = 2 };

struct DoctorOptions {
  bool json = false;
  bool every_function = false;
  std::string colour = "auto";
};
ExitCode doctor(const DoctorOptions& options);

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
