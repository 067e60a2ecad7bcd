#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "loader/base/json_writer.hpp"
#include "loader/os/os.hpp"
#include "tools/cli/program/find_program.hpp"
#include "tools/cli/run/run.hpp"
#include "tools/cli/run/run_settings.hpp"

namespace cublas_lazy::cli {
namespace {

/// Each with what goes before its present value.
using Variables = std::vector<std::pair<const char*, std::string>>;

Variables variables_of(const RunSettings& settings) {
  return {{"LD_LIBRARY_PATH", join(settings.library_path, ":")},
          {"LD_PRELOAD", join(settings.preload, ":")}};
}

/// Between `quote`s, with `escape` for each of the letters in `special`.
std::string quoted(const std::string& text, char quote, std::string_view special,
                   std::string_view before, std::string_view after) {
  std::string result(1, quote);
  for (const char letter : text) {
    result += special.find(letter) == std::string_view::npos
                  ? std::string(1, letter)
                  : concat(before, std::string(1, letter), after);
  }
  return result + quote;
}

std::string line_for(const std::string& shell, const char* name, const std::string& value) {
  if (shell == "tcl")
    return concat("prepend-path ", name, " ", quoted(value, '"', "\"\\$[]", "\\", ""));
  if (shell == "lua")
    return concat("prepend_path(\"", name, "\", ", quoted(value, '"', "\"\\\n", "\\", ""), ")");
  return concat("export ", name, "=", quoted(value, '\'', "'", "'\\", "'"), "\"${", name, ":+:$",
                name, "}\"");
}

void print(const RunSettings& settings, const RunOptions& options) {
  if (options.json) {
    std::puts(json::object({{"format", json::string("cublas_lazy.run")},
                            {"format_version", json::number(1)},
                            {"library_path", json::array(settings.library_path, json::string)},
                            {"preload", json::array(settings.preload, json::string)}})
                  .text.c_str());
    return;
  }
  for (const auto& [name, value] : variables_of(settings)) {
    if (!value.empty()) std::puts(line_for(options.shell, name, value).c_str());
  }
}

/// In a child, so that the program inherits nothing that loading the driver does to a process. It
/// sends an exit code, and then a message or the values, each ended by a null.
Variables plan_apart(const std::string& program, const std::string& stand_ins) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::runtime_error(concat("cannot start a process: ", std::strerror(errno)));
  if (child == 0) {
    std::string answer(1, exit_good);
    try {
      for (const auto& [name, value] : variables_of(settings_to_run(program, stand_ins)))
        answer += value + '\0';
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
  Variables variables = variables_of({});
  const char* next = answer.c_str() + 1;
  for (auto& [name, value] : variables) next += (value = next).size() + 1;
  return variables;
}

}  // namespace

int run_program(const RunOptions& options) {
  if (options.command.empty() && !options.prints_environment)
    throw UsageError("name a program: cublas-lazy run -- PROGRAM ...");
  const std::string program = options.command.empty() ? "" : find_program(options.command[0]);
  const std::string stand_ins = stand_in_folder(options.stand_ins);
  if (options.prints_environment) {
    print(settings_to_run(program, stand_ins), options);
    return exit_good;
  }
  for (const auto& [name, value] : plan_apart(program, stand_ins)) {
    const std::string before = os::environment(name);
    if (!value.empty())
      setenv(name, (before.empty() ? value : concat(value, ":", before)).c_str(), 1);
  }
  std::vector<char*> arguments;
  arguments.reserve(options.command.size() + 1);
  for (const std::string& argument : options.command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  // The codes of shells and of env.
  const int error = errno;
  std::fprintf(stderr, "cublas-lazy: cannot run %s: %s\n", printable(options.command[0]).c_str(),
               std::strerror(error));
  return error == ENOENT ? 127 : 126;
}

}  // namespace cublas_lazy::cli
