#include <cublas_lazy/cublas_lazy.h>

#include <CLI/CLI.hpp>
#include <climits>
#include <cstdio>

#include "loader/base/text.hpp"
#include "loader/catalog/toolkits.hpp"
#include "src/auditor/protocol.hpp"
#include "tools/cli/check/check.hpp"
#include "tools/cli/common/system.hpp"
#include "tools/cli/config/config.hpp"
#include "tools/cli/doctor/doctor.hpp"
#include "tools/cli/fleet/fleet.hpp"
#include "tools/cli/gemm/gemm.hpp"
#include "tools/cli/run/run.hpp"
#include "tools/cli/warm/warm.hpp"

namespace cublas_lazy::cli {
namespace {

void add_colour(CLI::App& command, std::string& when) {
  command.add_option("--color", when, "When to use colour")
      ->transform(CLI::IsMember({"auto", "always", "never"}, CLI::ignore_case))
      ->capture_default_str();
}

void add_stand_ins(CLI::App& command, std::string& folder) {
  command
      .add_option("--stand-ins", folder, "Their folder, if not the one installed with this command")
      ->check(CLI::ExistingDirectory);
}

CLI::App* add_doctor(CLI::App& app, DoctorOptions& options) {
  CLI::App* command = app.add_subcommand(
      "doctor", "Show the driver, the GPUs, every library found, and the choice");
  command->add_flag("--json", options.json, "Print the report as one line of JSON");
  command->add_flag("--functions", options.every_function,
                    "Name every bridged or missing function");
  add_colour(*command, options.colour);
  command->footer(
      "Exits with 0 if a GEMM can be computed here, and 1 if not.\n\n"
      "Example:\n  CUBLAS_LAZY_PATH=/opt/cuda-11.8 cublas-lazy doctor");
  return command;
}

CLI::App* add_gemm(CLI::App& app, GemmOptions& options, int& size) {
  CLI::App* command = app.add_subcommand("gemm", "Compute C = op(A) op(B), verify it, and time it");
  const CLI::Validator dimension = CLI::Range(0, INT_MAX).description("");
  const CLI::IsMember operation({"N", "T", "C"}, CLI::ignore_case);
  command->add_option("-s,--size", size, "m, n and k, where they are not given")
      ->check(dimension)
      ->capture_default_str();
  command->add_option("-m,--m", options.m, "Rows of C")->check(dimension);
  command->add_option("-n,--n", options.n, "Columns of C")->check(dimension);
  command->add_option("-k,--k", options.k, "Length of the sums")->check(dimension);
  command->add_option("-t,--type", options.type, "Type of A and B; c32 and c64 are complex")
      ->transform(CLI::IsMember(gemm_type_names(), CLI::ignore_case))
      ->capture_default_str();
  command->add_option("--transa", options.transa, "A as it is, transposed, or conjugate transposed")
      ->transform(operation)
      ->capture_default_str();
  command->add_option("--transb", options.transb, "The same for B")
      ->transform(operation)
      ->capture_default_str();
  command->add_option("--repeat", options.repeat, "Timed runs (default: as fit in 0.2 s)")
      ->check(CLI::Range(1, 1'000'000).description(""));
  command->add_option("--seed", options.seed, "Seed of the random inputs")->capture_default_str();
  command->add_flag("--json", options.json, "Print the result as one line of JSON");
  command->footer(
      "Exits with 0 if the result is right, and 1 if it is wrong or cannot be computed.\n\n"
      "Example:\n  cublas-lazy gemm -m 4096 -n 512 -k 1024 --type bf16 --transa T");
  return command;
}

CLI::App* add_check(CLI::App& app, CheckOptions& options) {
  CLI::App* command = app.add_subcommand(
      "check", "Say how a node would serve a program or library, without running it");
  command->add_option("PROGRAM", options.program, "An ELF or PE file")->required();
  CLI::Option* report = command->add_option("--report", options.report,
                                            "A saved report (- is stdin), in place of this node");
  command->add_option("--host", options.host, "Which node, if that holds several")->needs(report);
  add_stand_ins(*command, options.stand_ins);
  command->add_flag("--json", options.json, "Print the answer as one line of JSON");
  command->add_flag("--functions", options.every_function, "Shorten no list of functions");
  add_colour(*command, options.colour);
  command->footer(
      "Exits with 0 if all that the program is known to need is served, and 1 if not.\n\n"
      "Example:\n  cublas-lazy check ./solver --report gpu07.json");
  return command;
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* command = app.add_subcommand(
      "run", "Start a program that was linked with NVIDIA's libraries on whatever this node has");
  CLI::Option* prints = command->add_flag("--print-env", options.prints_environment,
                                          "Print the settings, and start nothing");
  command->add_option("--shell", options.shell, "For a job script, or a module file in Tcl or Lua")
      ->transform(CLI::IsMember({"sh", "powershell", "tcl", "lua"}, CLI::ignore_case))
      ->capture_default_str()
      ->needs(prints);
  command->add_flag("--json", options.json, "Print them as one line of JSON")->needs(prints);
  command
      ->add_option("--method", options.method,
                   "Decide as each library is asked for, or set search paths beforehand (default: "
                   "audit; path for --print-env)")
      ->transform(CLI::IsMember({"audit", "path"}, CLI::ignore_case));
  add_stand_ins(*command, options.stand_ins);
  command->footer(
      "The program and its arguments follow the options. The exit status is the program's.\n\n"
      "Examples:\n  cublas-lazy run -- python translate.py\n  eval \"$(cublas-lazy run "
      "--print-env)\"");
  return command;
}

CLI::App* add_fleet(CLI::App& app, FleetOptions& options) {
  CLI::App* command = app.add_subcommand("fleet", "Sum up the reports of many nodes");
  command->add_option("REPORTS", options.sources, "Files, or folders of files (default: stdin)");
  command->add_option("--program", options.program, "Say where this program will run");
  command->add_flag("--json", options.json, "Print the summary as one line of JSON");
  add_colour(*command, options.colour);
  command->footer(
      "Exits with 0 if every node can compute or run the program and no report is damaged, and 1 "
      "if not.\n\n"
      "Example:\n  srun --label -N 64 cublas-lazy doctor --json | cublas-lazy fleet --program "
      "./solver");
  return command;
}

CLI::App* add_config(CLI::App& app, ConfigOptions& options) {
  CLI::App* command =
      app.add_subcommand("config", "Print the arguments that relink a project with no edit");
  CLI::Option* cmake = command->add_flag("--cmake", options.cmake, "For CMake's command line");
  CLI::Option* ldflags =
      command->add_flag("--ldflags", options.ldflags, "To put before -lcublas -lcublasLt -lcudart")
          ->excludes(cmake);
  CLI::Option* cflags =
      command
          ->add_flag("--cflags", options.cflags,
                     "Make headers of another major an error (--ldflags has these too)")
          ->excludes(cmake);
  command->add_flag("--json", options.json, "Print all of them as one line of JSON")
      ->excludes(cmake, ldflags, cflags);
  command
      ->add_option("--cuda", options.major,
                   "The major of the project's headers (default: the toolkit's)")
      ->check(CLI::Range(oldest_caller_major, newest_known_major));
  command->footer(
      "Exits with 1 if this install has no library for that major.\n\n"
      "Examples:\n  cmake $(cublas-lazy config --cmake) -B build\n"
      "  make LDFLAGS=\"$(cublas-lazy config --ldflags)\"");
  return command;
}

CLI::App* add_warm(CLI::App& app, WarmOptions& options) {
  CLI::App* command = app.add_subcommand(
      "warm", "Compile the builtin kernels into the driver's cache, so that no program waits");
  command->add_option("-j,--jobs", options.jobs, "Kernels at a time (default: one for each core)")
      ->check(CLI::Range(1, 1024).description(""));
  command->add_flag("--json", options.json, "Print the outcome as one line of JSON");
  command->footer(
      "Exits with 0 if the cache has been filled, and 1 if not.\n\n"
      "Example:\n  CUDA_CACHE_PATH=/opt/cuda-cache cublas-lazy warm");
  return command;
}

/// The wheel's command does their work, since only Python knows its environment.
void add_enable_and_disable(CLI::App& app) {
  const auto refuse = [] {
    throw UsageError("only the command that pip has installed in an environment can do this");
  };
  app.add_subcommand("enable", "Give every Python program of this environment what run would")
      ->callback(refuse)
      ->footer("Example:\n  cublas-lazy enable && python translate.py");
  app.add_subcommand("disable", "Undo enable")
      ->callback(refuse)
      ->footer("Example:\n  cublas-lazy disable");
}

/// Takes the program of `run` and all after it, which the parser must not interpret.
std::vector<std::string> take_command(std::vector<std::string>& arguments) {
  if (arguments.size() < 2 || arguments[1] != "run") return {};
  auto next = arguments.begin() + 2;
  while (next != arguments.end() && starts_with(*next, "-") && *next != "--") {
    const bool has_value = (*next == "--shell" || *next == "--stand-ins" || *next == "--method") &&
                           next + 1 != arguments.end();
    next += has_value ? 2 : 1;
  }
  std::vector<std::string> command(next != arguments.end() && *next == "--" ? next + 1 : next,
                                   arguments.end());
  arguments.erase(next, arguments.end());
  return command;
}

int run(std::vector<std::string> arguments) {
  if (arguments.size() > 2 && arguments[1] == auditor::subcommand)
    return answer_auditor(arguments[2], {arguments.begin() + 3, arguments.end()});
  RunOptions run_options;
  run_options.command = take_command(arguments);
  // With no option to read, the program need not wait for the parser to be set up.
  if (!run_options.command.empty() && arguments.size() == 2) return run_program(run_options);
  CLI::App app("Shows and tests what a program linked with cublas_lazy gets on this node.",
               "cublas-lazy");
  app.set_version_flag("--version", cublas_lazy_version());
  app.require_subcommand(0, 1);
  app.footer("Example:\n  cublas-lazy doctor");

  DoctorOptions doctor_options;
  GemmOptions gemm_options;
  int size = gemm_options.m;
  const CLI::App* doctor_command = add_doctor(app, doctor_options);
  const CLI::App* gemm_command = add_gemm(app, gemm_options, size);
  CheckOptions check_options;
  FleetOptions fleet_options;
  const CLI::App* check_command = add_check(app, check_options);
  const CLI::App* run_command = add_run(app, run_options);
  const CLI::App* fleet_command = add_fleet(app, fleet_options);
  ConfigOptions config_options;
  const CLI::App* config_command = add_config(app, config_options);
  WarmOptions warm_options;
  const CLI::App* warm_command = add_warm(app, warm_options);
  add_enable_and_disable(app);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(),
                                       arguments.rend() - (arguments.empty() ? 0 : 1)));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_good : exit_usage;
  }

  if (doctor_command->parsed()) return doctor(doctor_options);
  if (check_command->parsed()) return check(check_options);
  if (run_command->parsed()) return run_program(run_options);
  if (fleet_command->parsed()) return fleet(fleet_options);
  if (config_command->parsed()) return config(config_options);
  if (warm_command->parsed()) return warm(warm_options);
  if (!gemm_command->parsed()) {
    std::fputs(app.help().c_str(), stderr);
    return exit_usage;
  }
  if (gemm_command->count("-m") == 0) gemm_options.m = size;
  if (gemm_command->count("-n") == 0) gemm_options.n = size;
  if (gemm_command->count("-k") == 0) gemm_options.k = size;
  return gemm(gemm_options);
}

int fail(const std::exception& error, ExitCode code) {
  std::fprintf(stderr, "cublas-lazy: %s\n", printable(error.what()).c_str());
  return code;
}

}  // namespace
}  // namespace cublas_lazy::cli

int main(int argc, char** argv) {
  using namespace cublas_lazy::cli;
  try {
    const int code = run(arguments_of(argc, argv));
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return code;
    std::perror("cublas-lazy: cannot write the output");
    return exit_no;
  } catch (const UsageError& error) {
    return fail(error, exit_usage);
  } catch (const std::length_error& error) {
    return fail(error, exit_usage);
  } catch (const std::bad_alloc&) {
    std::fputs("cublas-lazy: out of memory; the input may be too large for this machine\n", stderr);
    return exit_no;
  } catch (const std::exception& error) {
    return fail(error, exit_no);
  }
}
