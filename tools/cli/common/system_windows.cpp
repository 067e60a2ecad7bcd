#include <array>
#include <vector>

#include "loader/base/path.hpp"
#include "loader/os/os.hpp"
#include "loader/os/windows/win32.hpp"
#include "tools/cli/common/system.hpp"

// It needs windows.h first.
#include <shellapi.h>

namespace cublas_lazy::cli {
namespace {

/// Makes the console read UTF-8 and colours. It outlives us, so it is put back.
class Console {
 public:
  Console() {
    SetConsoleOutputCP(CP_UTF8);
    if (GetConsoleMode(output_, &mode_) != 0)
      SetConsoleMode(output_, mode_ | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  ~Console() {
    SetConsoleOutputCP(code_page_);
    SetConsoleMode(output_, mode_);
  }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

 private:
  HANDLE output_ = GetStdHandle(STD_OUTPUT_HANDLE);
  UINT code_page_ = GetConsoleOutputCP();
  DWORD mode_ = 0;
};

}  // namespace

std::vector<std::string> arguments_of(int /*argc*/, char** /*argv*/) {
  static const Console console;
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  arguments.reserve(static_cast<size_t>(count));
  for (int index = 0; index < count; ++index) arguments.push_back(os::to_utf8(wide[index]));
  LocalFree(wide);
  return arguments;
}

std::FILE* open_for_reading(const std::string& path) {
  return _wfopen(os::to_wide(path).c_str(), L"rb");
}

bool stdin_is_terminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) != 0;
}

bool stdout_takes_colour() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) != 0 &&
         (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::string program_in(const std::string& folder, const std::string& name) {
  const std::string path = join_path(folder, name + ".exe");
  return os::file_status(path) ? path : "";
}

bool loader_takes_an_auditor() { return false; }

std::string version_output(const std::string& program) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  STARTUPINFOW start{};
  HANDLE read_end = nullptr;
  if (CreatePipe(&read_end, &start.hStdOutput, &inherited, longest_output) == 0) return {};
  const os::Handle reader(read_end);
  const os::Handle writer(start.hStdOutput);
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdError = start.hStdOutput;
  std::wstring line = os::to_wide(concat("\"", program, "\" --version"));
  PROCESS_INFORMATION child{};
  const os::NoDialogs quiet;
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, CREATE_NO_WINDOW, nullptr,
                     nullptr, &start, &child) == 0)
    return {};
  const os::Handle process(child.hProcess);
  const os::Handle thread(child.hThread);
  // The pipe holds all that we want, so the program never waits for us to read.
  if (WaitForSingleObject(child.hProcess, longest_silence_ms) != WAIT_OBJECT_0)
    TerminateProcess(child.hProcess, 1);
  std::array<char, longest_output> buffer{};
  DWORD count = 0;
  PeekNamedPipe(read_end, buffer.data(), static_cast<DWORD>(buffer.size()), &count, nullptr,
                nullptr);
  return {buffer.data(), count};
}

}  // namespace cublas_lazy::cli
