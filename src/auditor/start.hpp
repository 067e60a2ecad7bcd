// How this process was started, and starting it again while none of the program has run.
#pragma once

#include <string>
#include <vector>

namespace cublas_lazy::auditor {

class Environment {
 public:
  explicit Environment(char* const* entries);

  std::string operator[](const std::string& name) const;
  /// An empty value removes it.
  void set(const std::string& name, const std::string& value);

  const std::vector<std::string>& entries() const { return entries_; }

 private:
  std::vector<std::string> entries_;
};

/// All that is left of a file, as the words that nulls end.
std::vector<std::string> read_words(int descriptor);

/// Joined to the working directory, if need be.
std::string absolute(const std::string& path);

/// The program's file, and the names that it may have been started by.
std::string program_file();
std::vector<std::string> program_names();

/// Returns only if it fails.
void restart(const Environment& environment);

/// The room that `run` or a restart has added for static thread-local storage. It takes a restart's
/// setting out of the environment, since each thread of a child would pay for it from its stack.
size_t take_added_tls_room();
void restart_with_added_tls_room(size_t bytes);

}  // namespace cublas_lazy::auditor
