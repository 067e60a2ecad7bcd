#include <mutex>

#include "loader/base/path.hpp"
#include "loader/os/windows/win32.hpp"
#include "tools/cli/common/spawn_windows.hpp"
#include "tools/python/hook/imports_windows.hpp"
#include "tools/python/hook/opening.hpp"
#include "tools/python/hook/system.hpp"

namespace cublas_lazy::hook {
namespace {

/// Windows does not tell which folders a process has added to the search.
class AddedFolders {
 public:
  void add(std::string folder) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!contains(all_, folder)) all_.push_back(std::move(folder));
  }
  std::vector<std::string> all() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return all_;
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> all_;
};

/// Never destroyed, since DLLs are loaded during exit too.
AddedFolders& added_folders() {
  static auto* const folders = new AddedFolders;
  return *folders;
}

/// The order of Windows's search depends on more than can be seen, so it is left to try first.
HMODULE load(LPCWSTR name, HANDLE file, DWORD flags, void* return_address) {
  HMODULE module = LoadLibraryExW(name, file, flags);
  DWORD error = GetLastError();
  try {
    if (module == nullptr && name != nullptr &&
        (error == ERROR_MOD_NOT_FOUND || error == ERROR_PROC_NOT_FOUND)) {
      std::string text = os::from_system_path(name);
      if (file_name(text).find('.') == std::string_view::npos) text += ".dll";
      const std::string caller = os::file_of(os::module_holding(return_address));
      if (const auto other = prepare_to_open(caller, text, true)) {
        module = LoadLibraryExW(os::to_wide(*other).c_str(), file, flags);
        error = GetLastError();
      }
    }
    if (module != nullptr) install();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the loader's own answer stands.
  }
  SetLastError(error);
  return module;
}

HMODULE load(LPCSTR name, HANDLE file, DWORD flags, void* return_address) {
  wchar_t wide[4096];
  if (MultiByteToWideChar(AreFileApisANSI() != 0 ? CP_ACP : CP_OEMCP, 0, name, -1, wide,
                          static_cast<int>(std::size(wide))) == 0)
    return LoadLibraryExA(name, file, flags);
  return load(wide, file, flags, return_address);
}

template <class Letter>
HMODULE WINAPI watched_load_ex(const Letter* name, HANDLE file, DWORD flags) {
  return load(name, file, flags, __builtin_return_address(0));
}

template <class Letter>
HMODULE WINAPI watched_load(const Letter* name) {
  return load(name, nullptr, 0, __builtin_return_address(0));
}

DLL_DIRECTORY_COOKIE WINAPI watched_add_folder(PCWSTR folder) {
  DLL_DIRECTORY_COOKIE cookie = AddDllDirectory(folder);
  try {
    if (cookie != nullptr) added_folders().add(os::from_system_path(folder));
  } catch (...) {  // NOLINT(bugprone-empty-catch): the folder has been added all the same.
  }
  return cookie;
}

}  // namespace

void install() {
  replace_imports({{"LoadLibraryA", reinterpret_cast<void*>(&watched_load<char>)},
                   {"LoadLibraryW", reinterpret_cast<void*>(&watched_load<wchar_t>)},
                   {"LoadLibraryExA", reinterpret_cast<void*>(&watched_load_ex<char>)},
                   {"LoadLibraryExW", reinterpret_cast<void*>(&watched_load_ex<wchar_t>)},
                   {"AddDllDirectory", reinterpret_cast<void*>(&watched_add_folder)}});
}

Process this_process() {
  Process process = Process::current();
  process.environment = [](const char* variable) {
    const std::string value = os::environment(variable);
    return std::string_view(variable) == "PATH"
               ? concat(join(added_folders().all(), ";"), ";", value)
               : value;
  };
  return process;
}

auditor::Fields ask(const std::string& command, const char* event, auditor::Fields question) {
  for (const std::string& folder : added_folders().all())
    question.add(auditor::field::dll_folder, folder);
  std::vector<std::string> words{command, auditor::subcommand, event};
  append(words, question.words());
  const std::string output =
      cli::output_of(words, cli::Errors::to_our_stderr, auditor::most_seconds_for_an_answer * 1000);
  auditor::Fields answer;
  for (const std::string_view word : split(output, {"\0", 1})) answer.read(word);
  return answer;
}

}  // namespace cublas_lazy::hook
