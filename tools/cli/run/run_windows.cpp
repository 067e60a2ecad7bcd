#include "loader/base/path.hpp"
#include "loader/os/windows/win32.hpp"
#include "tools/cli/common/spawn_windows.hpp"
#include "tools/cli/run/run.hpp"
#include "tools/cli/run/search_paths.hpp"

namespace cublas_lazy::cli {
namespace {

/// What is in it ends when this process is killed. The program's own children are not.
os::Handle job_that_ends_with_us() {
  os::Handle job(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job;
}

}  // namespace

RunSettings settings_for(const RunOptions& options, const std::string& program,
                         const std::string& stand_ins) {
  if (options.method == "audit") throw UsageError("Windows has no auditor; use --method path");
  return search_paths_for(program, stand_ins, !options.prints_environment);
}

int start_program(const std::vector<std::string>& command, const RunSettings& settings) {
  for (const Setting& setting : settings.variables())
    set_variable(setting.name, setting.whole_value());
  // Ctrl-C reaches the program too, which decides what it means.
  SetConsoleCtrlHandler([](DWORD /*event*/) -> BOOL { return TRUE; }, TRUE);
  STARTUPINFOW start{};
  GetStartupInfoW(&start);
  PROCESS_INFORMATION child{};
  if (CreateProcessW(nullptr, command_line_of(command).data(), nullptr, nullptr, TRUE, 0, nullptr,
                     nullptr, &start, &child) == 0) {
    const DWORD error = GetLastError();
    return cannot_run(command[0], os::error_text(error),
                      error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND);
  }
  const os::Handle process(child.hProcess);
  const os::Handle thread(child.hThread);
  const os::Handle job = job_that_ends_with_us();
  AssignProcessToJobObject(job.get(), process.get());
  WaitForSingleObject(process.get(), INFINITE);
  DWORD code = exit_no;
  GetExitCodeProcess(process.get(), &code);
  return static_cast<int>(code);
}

}  // namespace cublas_lazy::cli
