#include "loader/discover/system_places.hpp"

#include "loader/base/path.hpp"
#include "loader/os/windows/win32.hpp"

namespace cublas_lazy {
namespace {

std::string system_folder(const Process& process) {
  return join_path(process.system_root, "System32");
}

std::vector<std::string> glob_under(const Process& process, Folders& folders, const char* variable,
                                    std::string_view pattern) {
  const std::string root = process.environment(variable);
  return is_absolute(root) ? folders.glob(root, pattern) : std::vector<std::string>();
}

}  // namespace

bool belongs_to_system(const Process& process, const std::string& folder) {
  return is_same_name(folder, system_folder(process)) || is_same_name(folder, process.system_root);
}

// Each installed toolkit sets one of its own, such as CUDA_PATH_V12_4.
std::vector<std::string> toolkit_variables() {
  struct Freer {
    void operator()(wchar_t* block) const { FreeEnvironmentStringsW(block); }
  };
  std::vector<std::string> names{"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"};
  const std::unique_ptr<wchar_t, Freer> block(GetEnvironmentStringsW());
  for (const wchar_t* next = block.get(); next != nullptr && *next != L'\0';) {
    const std::wstring_view entry = next;
    std::string name = os::to_utf8(entry.substr(0, entry.find(L'=')));
    if (name_starts_with(name, "CUDA_PATH_V")) names.push_back(std::move(name));
    next += entry.size() + 1;
  }
  return names;
}

std::vector<std::string> usual_roots(const Process& process, Folders& folders) {
  return glob_under(process, folders, "ProgramFiles", "NVIDIA GPU Computing Toolkit/CUDA/v*");
}

std::vector<std::string> python_roots(const Process& /*process*/, Folders& /*folders*/,
                                      const std::string& program_folder) {
  return {is_named(program_folder, "Scripts") ? parent_folder(program_folder) : program_folder};
}

std::vector<std::string> user_python_roots(const Process& process, Folders& folders) {
  return glob_under(process, folders, "APPDATA", "Python/Python*/site-packages");
}

std::vector<std::string> jetson_prefixes(const Process& /*process*/) { return {}; }

std::vector<std::string> system_folders(const Process& process) {
  std::vector<std::string> folders{system_folder(process)};
  append(folders, absolute_entries(process, "PATH"));
  return folders;
}

std::vector<std::string> files_of_the_system(const Process& process, const std::string& name) {
  return {join_path(system_folder(process), name)};
}

std::vector<std::string> driver_folders(const Process& process) { return system_folders(process); }

}  // namespace cublas_lazy
