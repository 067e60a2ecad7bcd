// Runs a program with an environment of the test's own making.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "loader/base/platform.hpp"

namespace cublas_lazy::test {

namespace fs = std::filesystem;

using Environment = std::map<std::string, std::string>;

constexpr unsigned seconds_allowed = 120;

struct Outcome {
  int exit_code = -1;  ///< 128 + the signal if it was killed, as it is when its time is up.
  std::string out;
  std::string err;

  /// The values of the "name=value" lines of stdout.
  std::vector<std::string> values() const;
  /// The first one of this name.
  std::string operator[](const std::string& name) const;
};

struct Command {
  fs::path program;
  std::vector<std::string> arguments;
  Environment environment;
  fs::path folder = "/";

  Outcome run() const;
};

// Not on Windows.
Environment inherited_environment();
/// What `run` gives to exec.
std::vector<std::string> words_of(const Command& command);
std::vector<std::string> assignments_of(const Environment& environment);

/// Found from the running program, so that a build can be carried to a machine with a GPU.
fs::path build_folder();

inline fs::path built(const std::string& name) {
  const bool takes_suffix = is_windows && !fs::path(name).has_extension();
  return build_folder() / "bin" / (takes_suffix ? name + ".exe" : name);
}

std::vector<std::string> lines_of(const std::string& text);

}  // namespace cublas_lazy::test
