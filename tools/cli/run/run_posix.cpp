#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "loader/discover/inspect.hpp"
#include "src/auditor/protocol.hpp"
#include "tools/cli/node/this_node.hpp"
#include "tools/cli/program/find_program.hpp"
#include "tools/cli/run/run.hpp"
#include "tools/cli/run/run_settings.hpp"
#include "tools/cli/run/search_paths.hpp"

namespace cublas_lazy::cli {
namespace {

bool is_loader_of_this_process(const std::string& file) {
  const std::vector<os::Module> modules = os::loaded_modules();
  return std::any_of(modules.begin(), modules.end(),
                     [&](const os::Module& module) { return is_same_file(module.path, file); });
}

std::string why_no_auditor(const std::string& file, const std::string& program) {
  // glibc passes over a longer one in silence.
  constexpr size_t longest_name = 254;
  if (!os::file_status(file)) return file + " is not installed";
  if (file.size() > longest_name || !can_be_listed(file)) return "LD_AUDIT cannot hold " + file;
  // The auditor is not told of the program's run path, and could get this machine's C library.
  const std::string& loader = read_binary(program).interpreter;
  if (!loader.empty() && !is_loader_of_this_process(loader))
    return program + " has a loader of its own";
  return {};
}

/// In a child, so that the program inherits nothing that loading the driver does to a process. It
/// sends an exit code, and then a message or the two lists, each ended by a null.
RunSettings plan_apart(const std::string& program, const std::string& stand_ins, bool will_start) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::runtime_error(concat("cannot start a process: ", std::strerror(errno)));
  if (child == 0) {
    std::string answer(1, exit_good);
    try {
      speak_for_process(getppid());
      const RunSettings settings = search_paths_for(program, stand_ins, will_start);
      for (const auto* list : {&settings.library_path, &settings.preload})
        answer += join(*list, ":") + '\0';
    } catch (const std::exception& error) {
      answer = std::string(
                   1, dynamic_cast<const UsageError*>(&error) != nullptr ? exit_usage : exit_no) +
               error.what();
    }
    _exit(write(ends[1], answer.data(), answer.size()) < 0 ? exit_no : exit_good);
  }
  close(ends[1]);
  std::string answer;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(ends[0], buffer.data(), buffer.size())) > 0;)
    answer.append(buffer.data(), static_cast<size_t>(count));
  close(ends[0]);
  waitpid(child, nullptr, 0);
  if (answer.empty())
    throw std::runtime_error("looking at the driver crashed; try cublas-lazy doctor");
  if (answer[0] == exit_usage) throw UsageError(answer.substr(1));
  if (answer[0] != exit_good) throw std::runtime_error(answer.substr(1));
  const std::string_view library_path = answer.c_str() + 1;
  return {folders_in(library_path, ":"),
          folders_in(library_path.data() + library_path.size() + 1, ":")};
}

}  // namespace

RunSettings settings_for(const RunOptions& options, const std::string& program,
                         const std::string& stand_ins) {
  if (options.method == "audit" || (options.method.empty() && !options.prints_environment)) {
    const std::string file = installed_file("auditor.so");
    const std::string obstacle = why_no_auditor(file, options.method.empty() ? program : "");
    if (obstacle.empty()) return {{}, {}, file, stand_ins};
    if (!options.method.empty()) throw std::runtime_error(obstacle);
    log_once(LogLevel::info, "setting search paths, because " + obstacle);
  }
  return plan_apart(program, stand_ins, !options.prints_environment);
}

int start_program(const std::vector<std::string>& command, const RunSettings& settings) {
  if (const std::optional<std::string> auditors = os::unguarded_environment("LD_AUDIT"))
    setenv("LD_AUDIT", auditor::without_our_auditor(*auditors).c_str(), 1);
  for (const Setting& setting : settings.variables())
    setenv(setting.name, setting.whole_value().c_str(), 1);
  execvp(command[0].c_str(), pointers_to(command).data());
  const int error = errno;
  return cannot_run(command[0], std::strerror(error), error == ENOENT);
}

}  // namespace cublas_lazy::cli
