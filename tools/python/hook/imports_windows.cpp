#include "tools/python/hook/imports_windows.hpp"

#include <map>
#include <mutex>

#include "loader/base/path.hpp"
#include "loader/os/os.hpp"
#include "loader/os/windows/win32.hpp"

namespace cublas_lazy::hook {
namespace {

void write(void*& slot, void* value) {
  // Or one thread could seal a page while another writes to it.
  static auto* const mutex = new std::mutex;
  const std::lock_guard<std::mutex> lock(*mutex);
  MEMORY_BASIC_INFORMATION page{};
  VirtualQuery(&slot, &page, sizeof page);
  const bool has_code = page.Protect >= PAGE_EXECUTE;
  DWORD before = 0;
  if (VirtualProtect(&slot, sizeof slot, has_code ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE,
                     &before) == 0)
    return;
  InterlockedExchangePointer(&slot, value);
  VirtualProtect(&slot, sizeof slot, before, &before);
}

void replace_in(char* base, const std::map<void*, void*>& replacement_of) {
  const auto* headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      base + reinterpret_cast<const IMAGE_DOS_HEADER*>(base)->e_lfanew);
  const DWORD table =
      headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  if (table == 0 || headers->OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC) return;
  for (const auto* from = reinterpret_cast<const IMAGE_IMPORT_DESCRIPTOR*>(base + table);
       from->Name != 0; ++from) {
    for (auto* slot = reinterpret_cast<void**>(base + from->FirstThunk); *slot != nullptr; ++slot) {
      if (const auto found = replacement_of.find(*slot); found != replacement_of.end())
        write(*slot, found->second);
    }
  }
}

}  // namespace

void replace_imports(const std::vector<Replacement>& replacements) {
  // By address, so that what another tool has replaced stays.
  std::map<void*, void*> replacement_of;
  for (const wchar_t* library : {L"kernel32.dll", L"kernelbase.dll"}) {
    for (const auto& [function, address] : replacements)
      replacement_of[os::find_symbol(GetModuleHandleW(library), function)] = address;
  }
  const std::string system = join_path(os::system_root(), "");
  for (const os::Module& module : os::loaded_modules()) {
    // A Python that was installed for all users can have its DLL there.
    const bool is_of_system =
        name_starts_with(module.path, system) && !name_starts_with(module.soname, "python");
    // A reference keeps another thread from unloading it meanwhile.
    HMODULE held = nullptr;
    if (is_of_system || module.holds_this_code ||
        GetModuleHandleExW(0, os::to_wide(module.path).c_str(), &held) == 0)
      continue;
    replace_in(reinterpret_cast<char*>(held), replacement_of);
    FreeLibrary(held);
  }
}

}  // namespace cublas_lazy::hook
