#include <fcntl.h>
#include <io.h>

#include <vector>

#include "loader/base/path.hpp"
#include "loader/os/os.hpp"
#include "loader/os/windows/win32.hpp"
#include "tools/cli/common/exit_code.hpp"
#include "tools/cli/common/spawn_windows.hpp"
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

bool stderr_is_terminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0;
}

bool stdout_takes_colour() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) != 0 &&
         (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

// MinGW's C++ library may have no threads.
void run_in_threads(int count, std::function<void()> work) {
  const auto start = [](void* its_work) -> DWORD {
    (*static_cast<std::function<void()>*>(its_work))();
    return 0;
  };
  std::vector<HANDLE> others;
  for (int other = 1; other < count; ++other) {
    if (HANDLE thread = CreateThread(nullptr, 0, start, &work, 0, nullptr))
      others.push_back(thread);
  }
  work();
  for (HANDLE thread : others) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
  }
}

std::string program_in(const std::string& folder, const std::string& name) {
  const std::string path = join_path(folder, ends_with(lower(name), ".exe") ? name : name + ".exe");
  return os::file_status(path) ? path : "";
}

bool loader_takes_an_auditor() { return false; }

void search_for_dlls_in(const std::vector<std::string>& folders) {
  if (!folders.empty())
    set_variable("PATH", concat(join(folders, ";"), ";", os::environment("PATH")));
}

Reply::Reply() : output_(_dup(_fileno(stdout))) {
  _setmode(output_, _O_BINARY);
  if (const int nowhere = _open("NUL", _O_WRONLY); nowhere >= 0) _dup2(nowhere, _fileno(stdout));
}

void Reply::send_and_exit(const std::string& text) const {
  const bool has_failed = _write(output_, text.data(), static_cast<unsigned>(text.size())) < 0;
  TerminateProcess(GetCurrentProcess(), has_failed ? exit_no : exit_good);
  _exit(exit_no);
}

std::string version_output(const std::string& program) {
  return output_of({program, "--version"}, Errors::with_output, longest_silence_ms)
      .substr(0, longest_output);
}

}  // namespace cublas_lazy::cli
