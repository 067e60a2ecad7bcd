#include <fcntl.h>
#include <gnu/libc-version.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <future>

#include "loader/base/path.hpp"
#include "loader/base/version.hpp"
#include "loader/os/os.hpp"
#include "src/auditor/protocol.hpp"
#include "tools/cli/common/exit_code.hpp"
#include "tools/cli/common/system.hpp"

namespace cublas_lazy::cli {

std::vector<std::string> arguments_of(int argc, char** argv) { return {argv, argv + argc}; }

std::FILE* open_for_reading(const std::string& path) { return std::fopen(path.c_str(), "rbe"); }

bool stdin_is_terminal() { return isatty(STDIN_FILENO) != 0; }
bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }

bool stdout_takes_colour() {
  return isatty(STDOUT_FILENO) != 0 && os::environment("TERM") != "dumb";
}

void run_in_threads(int count, std::function<void()> work) {
  std::vector<std::future<void>> others;
  for (int other = 1; other < count; ++other)
    others.push_back(std::async(std::launch::async, std::ref(work)));
  work();
}

std::string program_in(const std::string& folder, const std::string& name) {
  const std::string path = join_path(folder, name);
  return access(path.c_str(), X_OK) == 0 ? path : "";
}

bool loader_takes_an_auditor() {
  const std::optional<ParsedVersion> glibc = parse_version(gnu_get_libc_version());
  return glibc && glibc->version >= Version{2, 35};
}

void search_for_dlls_in(const std::vector<std::string>& /*folders*/) {}

Reply::Reply() : output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  if (const int nowhere = open("/dev/null", O_WRONLY); nowhere >= 0) dup2(nowhere, STDOUT_FILENO);
  // The other waits with its signals blocked, and a driver can hang.
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  alarm(auditor::most_seconds_for_an_answer);
}

void Reply::send_and_exit(const std::string& text) const {
  _exit(write(output_, text.data(), text.size()) < 0 ? exit_no : exit_good);
}

std::string version_output(const std::string& program) {
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) return {};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDERR_FILENO);
  std::string name = program;
  std::string flag = "--version";
  const std::array<char*, 3> arguments{name.data(), flag.data(), nullptr};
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

}  // namespace cublas_lazy::cli
