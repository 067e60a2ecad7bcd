#include "loader/base/own_names.hpp"
#include "loader/base/path.hpp"
#include "loader/formats/library_file.hpp"
#include "loader/os/os.hpp"
#include "loader/os/windows/imports.hpp"
#include "loader/os/windows/win32.hpp"

// After windows.h, which it needs.
#include <psapi.h>

namespace cublas_lazy::os {
namespace {

HMODULE this_module() {
  static const wchar_t marker = 0;
  return module_holding(&marker);
}

std::vector<HMODULE> module_handles() {
  constexpr int most_attempts = 16;
  std::vector<HMODULE> handles(256);
  // The call can fail while another thread loads or unloads a DLL.
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const auto room = static_cast<DWORD>(handles.size() * sizeof(void*));
    DWORD size = 0;
    if (K32EnumProcessModules(GetCurrentProcess(), handles.data(), room, &size) == 0) continue;
    handles.resize(size / sizeof(void*));
    if (size <= room) return handles;
  }
  return {GetModuleHandleW(nullptr)};
}

/// Holds a reference meanwhile, or another thread could unload the module.
void visit_notes_of(HMODULE module, const std::function<void(std::string_view)>& visit) {
  const auto* base = reinterpret_cast<const char*>(module);
  HMODULE held = nullptr;
  if (module != this_module() && GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                                                    reinterpret_cast<LPCWSTR>(base), &held) == 0)
    return;
  const auto* headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      base + reinterpret_cast<const IMAGE_DOS_HEADER*>(base)->e_lfanew);
  const auto* sections = reinterpret_cast<const IMAGE_SECTION_HEADER*>(
      reinterpret_cast<const char*>(&headers->OptionalHeader) +
      headers->FileHeader.SizeOfOptionalHeader);
  for (size_t index = 0; index < headers->FileHeader.NumberOfSections; ++index) {
    const IMAGE_SECTION_HEADER& section = sections[index];
    if (std::string_view(reinterpret_cast<const char*>(section.Name), sizeof section.Name) ==
        CUBLAS_LAZY_PE_NOTE_SECTION)
      visit({base + section.VirtualAddress, section.Misc.VirtualSize});
  }
  if (held != nullptr) FreeLibrary(held);
}

/// From the files, since another thread may unload a module while its memory is being read.
void read_needed(std::vector<Module>& modules) {
  const std::string system = join_path(system_root(), "");
  for (Module& module : modules) {
    if (name_starts_with(module.path, system)) continue;
    const LibraryFile file = LibraryFile::read_pe(File(module.path), FileKind::any);
    module.needed.assign(file.needed.begin(), file.needed.end());
  }
}

std::vector<Module> modules_without_needs() {
  std::vector<Module> modules;
  for (HMODULE handle : module_handles()) {
    Module module;
    module.path = file_of(handle);
    module.soname = file_name(module.path);
    module.is_program = handle == GetModuleHandleW(nullptr);
    module.holds_this_code = handle == this_module();
    visit_notes_of(handle, [&](std::string_view notes) { module.note = our_note_in(notes); });
    if (!module.path.empty()) modules.push_back(std::move(module));
  }
  return modules;
}

}  // namespace

std::vector<Module> loaded_modules() {
  std::vector<Module> modules = modules_without_needs();
  // Only our DLLs have to learn who links them.
  if (std::any_of(modules.begin(), modules.end(), [](const Module& module) {
        return module.holds_this_code &&
               (is_our_shared_library(module.soname) || is_stand_in_core(module.soname));
      })) {
    read_needed(modules);
  }
  return modules;
}

void visit_notes(const std::function<void(std::string_view)>& visit) {
  for (HMODULE handle : module_handles()) visit_notes_of(handle, visit);
}

bool is_in_the_program() { return this_module() == GetModuleHandleW(nullptr); }

void* open_library(const std::string& path, std::string& error) {
  const NoDialogs quiet;
  // Wine loads a DLL with a missing function, and ends the process when that is called.
  error = unmet_import(path, Scrutiny::own_folder);
  if (!error.empty()) return nullptr;
  // With these flags neither PATH nor the working directory can supply a dependency.
  HMODULE library =
      LoadLibraryExW(to_system_path(path).c_str(), nullptr,
                     LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  if (library != nullptr) return library;
  const DWORD code = GetLastError();
  const bool is_about_imports =
      code == ERROR_MOD_NOT_FOUND || code == ERROR_PROC_NOT_FOUND || code == ERROR_BAD_EXE_FORMAT;
  const std::string unmet = is_about_imports ? unmet_import(path, Scrutiny::everything) : "";
  error = unmet.empty() ? concat(file_name(path), ": ", error_text(code))
                        : concat(unmet, " (error ", code, ")");
  return nullptr;
}

void close_library(void* library) {
  if (library != nullptr) FreeLibrary(static_cast<HMODULE>(library));
}

void* find_symbol(void* library, const char* name) {
  // A null handle means the program, where the name could be our own entry point.
  if (library == nullptr) return nullptr;
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

// An import binds to the first loaded module of its name, whatever folder that came from.
std::string bound_dependency(void* /*library*/, std::string_view name, const char* /*symbol*/) {
  for (const Module& module : modules_without_needs()) {
    if (is_same_name(module.soname, name)) return module.path;
  }
  return {};
}

bool is_being_unloaded() noexcept {
  if (is_in_the_program()) return false;
  auto* is_exiting =
      find_symbol<BOOLEAN()>(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress");
  return is_exiting != nullptr && is_exiting() == 0;
}

}  // namespace cublas_lazy::os
