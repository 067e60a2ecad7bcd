#include "tools/cli/doctor/doctor.hpp"

#include <cstdio>

#include "loader/base/text.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/os/log.hpp"
#include "loader/os/os.hpp"
#include "loader/select/own_backends.hpp"
#include "src/backends/gpu/backend.hpp"
#include "src/core/module.hpp"
#include "tools/cli/common/terminal.hpp"
#include "tools/cli/doctor/compiler_tools.hpp"
#include "tools/cli/doctor/variables.hpp"

namespace cublas_lazy::cli {
namespace {

/// Only a trial shows that the driver's compiler is missing or broken.
void confirm_builtin_kernels(Report& report) {
  if (report.selection.choice(Component::cublas).backend != Backend::builtin) return;
  const std::string complaint = builtin::try_compiler();
  if (complaint.empty()) return;
  Facts& facts = report.facts;
  facts.driver.jit_problem = "a trial failed with " + complaint;
  // A program finds out too late for another backend to step in.
  report.selection.choice(Component::cublas) = {Backend::none,
                                                {},
                                                why_no_builtin(facts, Component::cublas),
                                                driver_status::not_supported,
                                                {}};
}

}  // namespace

ExitCode doctor(const DoctorOptions& options) {
  // The report says all that the log would, unless a log is asked for.
  if (os::environment("CUBLAS_LAZY_LOG").empty() &&
      os::environment("CUBLAS_LAZY_LOG_FILE").empty()) {
    configure_log(LogLevel::off, "");
  }
  std::vector<Tool> tools = find_compiler_tools();
  Report report = with_every_file_read(chooser().settle_all());
  report.tools = std::move(tools);
  confirm_builtin_kernels(report);
  append(report.facts.settings.warnings, misspelled_variables(os::environment_names()));
  const std::string text =
      options.json ? to_json(report)
                   : to_text(report, {uses_colour(options.colour), options.every_function});
  std::fwrite(text.data(), 1, text.size(), stdout);
  return report.is_available() ? exit_good : exit_no;
}

}  // namespace cublas_lazy::cli
