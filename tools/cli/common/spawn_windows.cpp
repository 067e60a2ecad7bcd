#include "tools/cli/common/spawn_windows.hpp"

#include "loader/os/windows/win32.hpp"

namespace cublas_lazy::cli {
namespace {

/// Backslashes escape only where a quote follows them.
std::string as_one_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"") == std::string::npos) return word;
  std::string text = "\"";
  size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') text.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, '\\') + '"';
}

/// Null if there is nothing to copy, as for the stderr of a program without a console.
os::Handle inheritable_copy(HANDLE handle) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                  DUPLICATE_SAME_ACCESS);
  return os::Handle(copy);
}

/// It inherits only these two: another handle could keep a pipe of the program's from ending.
os::Handle start_with(const std::vector<std::string>& words, HANDLE output, HANDLE errors) {
  std::vector<HANDLE> inherited{output};
  if (errors != nullptr) inherited.push_back(errors);
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW start{};
  start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
  UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                            inherited.data(), inherited.size() * sizeof(void*), nullptr, nullptr);
  start.StartupInfo.cb = sizeof start;
  start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  start.StartupInfo.hStdOutput = output;
  start.StartupInfo.hStdError = errors;
  // A child that is to write to our console has to share it.
  const DWORD window = GetConsoleCP() != 0 ? 0 : CREATE_NO_WINDOW;
  PROCESS_INFORMATION child{};
  const os::NoDialogs quiet;
  CreateProcessW(nullptr, command_line_of(words).data(), nullptr, nullptr, TRUE,
                 window | EXTENDED_STARTUPINFO_PRESENT, nullptr, nullptr, &start.StartupInfo,
                 &child);
  DeleteProcThreadAttributeList(start.lpAttributeList);
  const os::Handle thread(child.hThread);
  return os::Handle(child.hProcess);
}

}  // namespace

std::wstring command_line_of(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words)
    line.append(line.empty() ? "" : " ").append(as_one_word(word));
  return os::to_wide(line);
}

void set_variable(const std::string& name, const std::string& value) {
  SetEnvironmentVariableW(os::to_wide(name).c_str(), os::to_wide(value).c_str());
}

std::string output_of(const std::vector<std::string>& words, Errors errors, unsigned most_ms) {
  // The pipe holds all that we want, so the program never waits for us to read.
  std::string output(1 << 20, '\0');
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  if (CreatePipe(&read_end, &write_end, nullptr, static_cast<DWORD>(output.size())) == 0) return {};
  const os::Handle reader(read_end);
  const os::Handle writer(write_end);
  const os::Handle process = start_with(
      words, inheritable_copy(write_end).get(),
      inheritable_copy(errors == Errors::with_output ? write_end : GetStdHandle(STD_ERROR_HANDLE))
          .get());
  if (!process) return {};
  if (WaitForSingleObject(process.get(), most_ms) != WAIT_OBJECT_0)
    TerminateProcess(process.get(), 1);
  DWORD count = 0;
  PeekNamedPipe(read_end, output.data(), static_cast<DWORD>(output.size()), &count, nullptr,
                nullptr);
  return output.substr(0, count);
}

}  // namespace cublas_lazy::cli
