#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "loader/base/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/files.hpp"

namespace cublas_lazy::test {

std::vector<std::string> words_of(const Command& command) {
  std::vector<std::string> words;
  for (const std::string_view word : split(CUBLAS_LAZY_TEST_EMULATOR, " "))
    words.emplace_back(word);
  words.push_back(command.program);
  append(words, command.arguments);
  return words;
}

std::vector<std::string> assignments_of(const Environment& environment) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : environment) assignments.push_back(concat(name, "=", value));
  const char* asan_options = std::getenv("ASAN_OPTIONS");
  if (asan_options != nullptr && environment.count("ASAN_OPTIONS") == 0)
    assignments.push_back(concat("ASAN_OPTIONS=", asan_options));
  return assignments;
}

Outcome Command::run() const {
  const Scratch scratch;
  const fs::path out = scratch / "out";
  const fs::path err = scratch / "err";
  const std::vector<std::string> words = words_of(*this);
  const std::vector<std::string> assignments = assignments_of(environment);
  const std::vector<char*> argv = pointers_to(words);
  const std::vector<char*> envp = pointers_to(assignments);

  const pid_t child = fork();
  if (child == 0) {
    dup2(open(out.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600), STDOUT_FILENO);
    dup2(open(err.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600), STDERR_FILENO);
    alarm(seconds_allowed);
    if (chdir(folder.c_str()) == 0) execvpe(argv[0], argv.data(), envp.data());
    _exit(127);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
          read_file(err)};
}

Environment inherited_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const char* equals = std::strchr(*entry, '=');
    if (equals != nullptr)
      environment[std::string(*entry, static_cast<size_t>(equals - *entry))] = equals + 1;
  }
  return environment;
}

fs::path build_folder() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

}  // namespace cublas_lazy::test
