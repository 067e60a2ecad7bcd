#include "loader/base/text.hpp"
#include "loader/os/os.hpp"
#include "loader/os/windows/win32.hpp"
#include "tests/support/command.hpp"
#include "tests/support/files.hpp"

namespace cublas_lazy::test {
namespace {

os::Handle inheritable_file(const fs::path& path) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  return os::Handle(CreateFileW(path.c_str(), FILE_APPEND_DATA, FILE_SHARE_READ, &inherited,
                                CREATE_NEW, 0, nullptr));
}

/// Nothing if Wine failed to start it, for the reason that tests/windows/wine.sh gives.
std::optional<Outcome> try_to_run(const Command& command) {
  const auto& [program, arguments, environment, folder] = command;
  const Scratch scratch;
  // A test escapes its quotes itself, and a backslash at the end.
  std::string words = concat("\"", program.string(), "\"");
  for (const std::string& argument : arguments) words += concat(" \"", argument, "\"");
  std::string block = concat("SystemRoot=", os::system_root()) + '\0';
  for (const auto& [name, value] : environment) block += concat(name, "=", value) + '\0';
  std::wstring line = os::to_wide(words);
  std::wstring wide_block = os::to_wide(block);

  const os::Handle out = inheritable_file(scratch / "out");
  const os::Handle err = inheritable_file(scratch / "err");
  STARTUPINFOW start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdOutput = out.get();
  start.hStdError = err.get();
  PROCESS_INFORMATION child{};
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE,
                     CREATE_UNICODE_ENVIRONMENT | CREATE_DEFAULT_ERROR_MODE, wide_block.data(),
                     fs::absolute(folder).c_str(), &start, &child) == 0) {
    if (GetLastError() == ERROR_INTERNAL_ERROR) return std::nullopt;
    return Outcome{127, "", os::error_text()};
  }
  const os::Handle process(child.hProcess);
  const os::Handle thread(child.hThread);
  DWORD code = 128;
  if (WaitForSingleObject(child.hProcess, seconds_allowed * 1000) == WAIT_OBJECT_0) {
    GetExitCodeProcess(child.hProcess, &code);
  } else {
    TerminateProcess(child.hProcess, code);
  }
  return Outcome{static_cast<int>(code), read_file(scratch / "out"), read_file(scratch / "err")};
}

}  // namespace

Outcome Command::run() const {
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (std::optional<Outcome> outcome = try_to_run(*this)) return *outcome;
  }
  return {127, "", "the program could not be started"};
}

fs::path build_folder() {
  const fs::path program = os::filled_by(
      [](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(nullptr, buffer, size); });
  return program.parent_path().parent_path();
}

}  // namespace cublas_lazy::test
