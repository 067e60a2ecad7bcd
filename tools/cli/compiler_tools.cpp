#include "tools/cli/compiler_tools.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "loader/os.hpp"
#include "loader/path.hpp"
#include "loader/text.hpp"

namespace cublas_lazy::cli {
namespace {

constexpr int longest_silence_ms = 3000;
constexpr size_t longest_output = 4096;

/// What `program --version` prints before it ends or stalls.
std::string version_output(std::string program) {
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) return {};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDERR_FILENO);
  std::string flag = "--version";
  const std::array<char*, 3> arguments{program.data(), flag.data(), nullptr};
  pid_t child = 0;
  const bool is_running =
      posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(pipe_ends[1]);

  std::string output;
  pollfd readable{pipe_ends[0], POLLIN, 0};
  while (is_running && output.size() < longest_output &&
         poll(&readable, 1, longest_silence_ms) > 0) {
    std::array<char, 512> buffer{};
    const ssize_t count = read(pipe_ends[0], buffer.data(), buffer.size());
    if (count <= 0) break;
    output.append(buffer.data(), static_cast<size_t>(count));
  }
  close(pipe_ends[0]);
  if (is_running) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  return output;
}

/// From a line such as "Cuda compilation tools, release 12.4, V12.4.131".
std::optional<Version> release_in(std::string_view output) {
  constexpr std::string_view marker = "release ";
  const size_t at = output.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  output.remove_prefix(at + marker.size());
  const std::optional<ParsedVersion> parsed =
      parse_version(output.substr(0, output.find_first_not_of("0123456789.")));
  return parsed ? std::optional(parsed->version.truncated(2)) : std::nullopt;
}

}  // namespace

std::vector<Tool> find_compiler_tools() {
  const std::string folders = os::environment("PATH");
  std::vector<Tool> tools;
  for (const char* name : {"nvcc", "ptxas"}) {
    for (const std::string_view folder : split(folders, os::path_list_separator)) {
      const std::string path = join_path(folder, name);
      if (!is_absolute(path) || access(path.c_str(), X_OK) != 0) continue;
      tools.push_back({name, path, release_in(version_output(path))});
      break;
    }
  }
  return tools;
}

}  // namespace cublas_lazy::cli
