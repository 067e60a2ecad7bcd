#include "src/auditor/start.hpp"

#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "loader/base/path.hpp"
#include "src/auditor/protocol.hpp"

namespace cublas_lazy::auditor {
namespace {

constexpr size_t usual_tls_room = 512;

// glibc passes over names that it does not know, and heeds the last of a kind.
constexpr const char* mark_of_restart = "cublas_lazy.added_tls=";

std::string real_file(const char* path) {
  std::vector<char> resolved(PATH_MAX);
  return realpath(path, resolved.data()) != nullptr ? resolved.data() : "";
}

size_t tls_room_in(const std::string& tunables) {
  const size_t at = tunables.rfind(tls_tunable);
  return at == std::string::npos
             ? usual_tls_room
             : std::strtoul(&tunables[at + std::strlen(tls_tunable)], nullptr, 0);
}

const char* executed_name() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* name = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  return name != nullptr ? name : "";
}

}  // namespace

Environment::Environment(char* const* entries) {
  for (; entries != nullptr && *entries != nullptr; ++entries) entries_.emplace_back(*entries);
}

std::string Environment::operator[](const std::string& name) const {
  for (const std::string& entry : entries_) {
    if (starts_with(entry, name + "=")) return entry.substr(name.size() + 1);
  }
  return {};
}

void Environment::set(const std::string& name, const std::string& value) {
  const auto has_name = [&](const std::string& entry) { return starts_with(entry, name + "="); };
  entries_.erase(std::remove_if(entries_.begin(), entries_.end(), has_name), entries_.end());
  if (!value.empty()) entries_.push_back(concat(name, "=", value));
}

std::vector<std::string> read_words(int descriptor) {
  std::string text;
  std::array<char, 512> piece{};
  for (ssize_t count = 0; (count = read(descriptor, piece.data(), piece.size())) > 0;)
    text.append(piece.data(), static_cast<size_t>(count));
  std::vector<std::string> words;
  for (size_t at = 0; text.find('\0', at) != std::string::npos; at += words.back().size() + 1)
    words.emplace_back(text.c_str() + at);
  return words;
}

std::string absolute(const std::string& path) {
  return path.empty() || is_absolute(path) ? path : join_path(real_file("."), path);
}

std::string program_file() {
  // Without a base, the loader itself was started, with the program as its argument.
  return real_file(getauxval(AT_BASE) != 0 ? "/proc/self/exe" : program_invocation_name);
}

std::vector<std::string> program_names() {
  std::vector<std::string> names;
  for (const char* name : {static_cast<const char*>(program_invocation_name), executed_name()}) {
    if (std::strchr(name, '/') != nullptr) names.push_back(absolute(name));
  }
  return names;
}

void restart(const Environment& environment) {
  const int command_line = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  const std::vector<std::string> arguments = read_words(command_line);
  close(command_line);
  if (arguments.empty()) return;
  // Any of these is the same file. The earlier ones keep more of the name that it goes by.
  const std::string file = real_file("/proc/self/exe");
  for (const std::string& name : {std::string(executed_name()), arguments[0], file}) {
    if (real_file(name.c_str()) == file)
      execve(name.c_str(), pointers_to(arguments).data(),
             pointers_to(environment.entries()).data());
  }
}

size_t take_added_tls_room() {
  char* tunables = std::getenv(tunables_variable);
  if (tunables == nullptr) return 0;
  char* mark = std::strstr(tunables, mark_of_restart);
  if (mark == nullptr)
    return tls_room_in(tunables) == tls_room_of_run ? tls_room_of_run - usual_tls_room : 0;
  const size_t added = std::strtoul(mark + std::strlen(mark_of_restart), nullptr, 10);
  *(mark == tunables ? mark : mark - 1) = '\0';
  return added;
}

void restart_with_added_tls_room(size_t bytes) {
  Environment environment(environ);
  const std::string before = environment[tunables_variable];
  environment.set(tunables_variable, concat(before, before.empty() ? "" : ":", mark_of_restart,
                                            bytes, ":", tls_tunable, tls_room_in(before) + bytes));
  restart(environment);
}

}  // namespace cublas_lazy::auditor
