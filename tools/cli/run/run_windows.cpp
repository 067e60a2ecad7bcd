#include "loader/base/text.hpp"
#include "tools/cli/program/find_program.hpp"
#include "tools/cli/run/run.hpp"

namespace cublas_lazy::cli {

int run_program(const RunOptions& options) {
  throw UsageError(concat("on Windows, copy the DLLs of the program's major from ",
                          stand_in_folder(options.stand_ins), " to the program's folder"));
}

int answer_auditor(const std::string& /*event*/, const std::vector<std::string>& /*fields*/) {
  throw UsageError("Windows has no auditor");
}

}  // namespace cublas_lazy::cli
