#include "tools/cli/doctor/doctor.hpp"

#include <cstdio>

#include "loader/os/log.hpp"
#include "loader/os/os.hpp"
#include "src/core/module.hpp"
#include "tools/cli/common/terminal.hpp"
#include "tools/cli/doctor/compiler_tools.hpp"

namespace cublas_lazy::cli {

ExitCode doctor(const DoctorOptions& options) {
  // The report says all that the log would, unless a log is asked for.
  if (os::environment("CUBLAS_LAZY_LOG").empty() &&
      os::environment("CUBLAS_LAZY_LOG_FILE").empty()) {
    configure_log(LogLevel::off, "");
  }
  std::vector<Tool> tools = find_compiler_tools();
  Report report = with_every_file_read(chooser().settle_all());
  report.tools = std::move(tools);
  const std::string text =
      options.json ? to_json(report)
                   : to_text(report, {uses_colour(options.colour), options.every_function});
  std::fwrite(text.data(), 1, text.size(), stdout);
  return report.is_available() ? exit_good : exit_no;
}

}  // namespace cublas_lazy::cli
