#include "tools/cli/run/run.hpp"

#include <cstdio>

#include "tools/cli/node/this_node.hpp"
#include "tools/cli/program/find_program.hpp"

namespace cublas_lazy::cli {

int run_program(const RunOptions& options) {
  if (options.command.empty() && !options.prints_environment)
    throw UsageError("name a program: cublas-lazy run -- PROGRAM ...");
  const Settings typed = settings_of_this_process();
  if (!typed.errors.empty()) throw UsageError(join(typed.errors, "; "));
  configure_log(typed.log_level, typed.log_file);
  const RunSettings settings =
      settings_for(options, options.command.empty() ? "" : find_program(options.command[0]),
                   stand_in_folder(options.stand_ins));
  if (!options.prints_environment) return start_program(options.command, settings);
  print_settings(settings, options);
  return exit_good;
}

int cannot_run(const std::string& program, const std::string& cause, bool is_missing) {
  std::fprintf(stderr, "cublas-lazy: cannot run %s: %s\n", printable(program).c_str(),
               cause.c_str());
  return is_missing ? 127 : 126;
}

}  // namespace cublas_lazy::cli
