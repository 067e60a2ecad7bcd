// What the command asks of the operating system, beyond what the loader does.
#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace cublas_lazy::cli {

/// The arguments that the process was started with, in UTF-8.
std::vector<std::string> arguments_of(int argc, char** argv);

/// Null on failure. It may be a pipe.
std::FILE* open_for_reading(const std::string& path);

bool stdin_is_terminal();
bool stderr_is_terminal();

/// Whether stdout is a terminal that shows colours.
bool stdout_takes_colour();

/// Runs `work`, which must not throw, in so many threads at once, and waits for them.
void run_in_threads(int count, std::function<void()> work);

/// The path of the program `name` in `folder`; empty if there is none.
std::string program_in(const std::string& folder, const std::string& name);

/// Whether this machine's loader is known to bear one without harm. Never on Windows.
bool loader_takes_an_auditor();

/// On Windows, puts them before PATH.
void search_for_dlls_in(const std::vector<std::string>& folders);

/// The stdout of a command that another process waits for. Nothing else gets there, although a stub
/// of the driver prints when it is called.
class Reply {
 public:
  Reply();
  /// What the driver does at exit would only keep the other waiting.
  [[noreturn]] void send_and_exit(const std::string& text) const;

 private:
  int output_;
};

constexpr int longest_silence_ms = 3000;
constexpr size_t longest_output = 4096;

/// What `program --version` prints before it ends or stalls.
std::string version_output(const std::string& program);

}  // namespace cublas_lazy::cli
