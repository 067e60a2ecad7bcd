#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <cerrno>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <new>

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/os/os.hpp"
#include "loader/os/threads.hpp"

namespace cublas_lazy::os {
namespace {

/// The kernel's name for the file mapped at an address. The dynamic loader keeps the name it was
/// given, and a relative one means something else once the working directory has changed.
std::string mapped_file(uintptr_t address) {
  struct Closer {
    void operator()(FILE* file) const { fclose(file); }
  };
  const std::unique_ptr<FILE, Closer> maps(fopen("/proc/self/maps", "re"));
  std::vector<char> line(8192);
  while (maps && fgets(line.data(), static_cast<int>(line.size()), maps.get()) != nullptr) {
    char* dash = nullptr;
    const uintptr_t start = strtoumax(line.data(), &dash, 16);
    if (*dash != '-' || address < start || address >= strtoumax(dash + 1, nullptr, 16)) continue;
    const std::string_view text = trim(line.data());
    return std::string(text.substr(std::min(text.find('/'), text.size())));
  }
  return {};
}

bool holds_address(const dl_phdr_info& info, uintptr_t address) {
  return std::any_of(info.dlpi_phdr, info.dlpi_phdr + info.dlpi_phnum, [&](const auto& segment) {
    return segment.p_type == PT_LOAD &&
           address - (info.dlpi_addr + segment.p_vaddr) < segment.p_memsz;
  });
}

// NOLINTBEGIN(performance-no-int-to-ptr): the dynamic loader hands out addresses as integers.
void read_dynamic_section(const dl_phdr_info& info, uintptr_t address, Module& module) {
  const auto* entries = reinterpret_cast<const ElfW(Dyn)*>(address);
  uintptr_t strings = 0;
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
  }
  // glibc relocates this address in place, except where the section is read-only.
  if (!holds_address(info, strings)) strings += info.dlpi_addr;
  if (!holds_address(info, strings)) return;
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    const auto* text = reinterpret_cast<const char*>(strings + entry->d_un.d_val);
    if (entry->d_tag == DT_SONAME) module.soname = text;
    if (entry->d_tag == DT_NEEDED) module.needed.emplace_back(text);
    if (entry->d_tag == DT_RPATH || entry->d_tag == DT_RUNPATH) {
      // Beside the new kind, the old one is ignored.
      module.has_rpath = entry->d_tag == DT_RPATH && module.run_paths.empty();
      for (const std::string_view folder : split(text, ":")) module.run_paths.emplace_back(folder);
    }
  }
}
// NOLINTEND(performance-no-int-to-ptr)

/// The dynamic loader's lock guards this name, and ThreadSanitizer cannot see that lock. It excuses
/// reading the letters, but not the closing null. `volatile` keeps the loop from becoming strlen.
__attribute__((no_sanitize("thread"), noinline)) size_t name_length(const volatile char* name) {
  size_t length = 0;
  while (name[length] != '\0') ++length;
  return length;
}

template <class Visit>
void for_each_note_segment(const dl_phdr_info& info, Visit visit) {
  for (size_t index = 0; index < info.dlpi_phnum; ++index) {
    const auto& segment = info.dlpi_phdr[index];
    const uintptr_t address = info.dlpi_addr + segment.p_vaddr;
    // A tool that has edited the file may have left its notes unmapped.
    if (segment.p_type != PT_NOTE || !holds_address(info, address) ||
        !holds_address(info, address + segment.p_filesz - 1))
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    visit(std::string_view(reinterpret_cast<const char*>(address), segment.p_filesz));
  }
}

Module describe(const dl_phdr_info& info, bool is_program) {
  Module module;
  for_each_note_segment(info, [&](std::string_view notes) {
    if (!module.note) module.note = our_note_in(notes);
  });
  if (info.dlpi_name != nullptr) module.path.assign(info.dlpi_name, name_length(info.dlpi_name));
  module.is_program = is_program;
  module.holds_this_code = holds_address(info, reinterpret_cast<uintptr_t>(&describe));
  for (size_t index = 0; index < info.dlpi_phnum; ++index) {
    if (info.dlpi_phdr[index].p_type != PT_DYNAMIC) continue;
    const uintptr_t address = info.dlpi_addr + info.dlpi_phdr[index].p_vaddr;
    read_dynamic_section(info, address, module);
    if (!is_absolute(module.path)) {
      module.path = starts_with(module.path, "linux-vdso") ? "" : mapped_file(address);
    }
  }
  if (!is_absolute(module.path)) module.path.clear();
  return module;
}

void* open_by_name(const std::string& name, std::string& error) {
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const char* message = dlerror();
    error = message != nullptr ? message : "dlopen failed";
  }
  return library;
}

bool lies_elsewhere(void* library, const std::string& path) {
  std::vector<char> folder(PATH_MAX);
  return is_absolute(path) && dlinfo(library, RTLD_DI_ORIGIN, folder.data()) == 0 &&
         folder.data() != parent_folder(path);
}

}  // namespace

bool is_in_the_program() {
  const auto visit_first = [](dl_phdr_info* info, size_t /*size*/, void* /*data*/) {
    return holds_address(*info, reinterpret_cast<uintptr_t>(&describe)) ? 1 : -1;
  };
  return dl_iterate_phdr(visit_first, nullptr) == 1;
}

void visit_notes(const std::function<void(std::string_view)>& visit) {
  using Visit = std::remove_reference_t<decltype(visit)>;
  const auto visit_module = [](dl_phdr_info* info, size_t /*size*/, void* data) {
    for_each_note_segment(*info, std::cref(*static_cast<Visit*>(data)));
    return 0;
  };
  const ForkGuard guard;
  dl_iterate_phdr(visit_module, const_cast<void*>(static_cast<const void*>(&visit)));
}

std::vector<Module> loaded_modules() {
  std::vector<Module> modules;
  const auto visit = [](dl_phdr_info* info, size_t /*size*/, void* data) noexcept {
    auto& found = *static_cast<std::vector<Module>*>(data);
    try {
      found.push_back(describe(*info, found.empty()));
      return 0;
    } catch (...) {
      return 1;  // Unwinding from here would leave the loader's lock held.
    }
  };
  // A child would find the lock of dl_iterate_phdr taken.
  const ForkGuard guard;
  if (dl_iterate_phdr(visit, &modules) != 0) throw std::bad_alloc();
  if (!is_privileged()) {
    // The first is a script's interpreter, and the second what was found on PATH.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* executed = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    modules[0].path =
        as_started(modules[0].path, {program_invocation_name, executed != nullptr ? executed : ""});
  }
  return modules;
}

std::string as_started(const std::string& program, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (name == program) break;
    if (name.find('/') == std::string::npos || real_path(name) != program) continue;
    return is_absolute(name) ? name : join_path(real_path(parent_folder(name)), file_name(name));
  }
  return program;
}

void* open_library(const std::string& path, std::string& error) {
  void* library = open_by_name(path, error);
  if (library == nullptr || !lies_elsewhere(library, path)) return library;
  // A path that an auditor has redirected stays a name of the other file. Another spelling is not.
  void* by_file = open_by_name(concat(parent_folder(path), "/./", file_name(path)), error);
  dlclose(library);
  return by_file;
}

void close_library(void* library) {
  if (library != nullptr) dlclose(library);
}

void* find_symbol(void* library, const char* name) {
  // To dlsym a null handle means the whole process, where the name could be our own entry point.
  if (library == nullptr) return nullptr;
  void* address = dlsym(library, name);
  if (address == nullptr) dlerror();  // Or the program's next dlerror() would report our miss.
  return address;
}

std::string bound_dependency(void* library, std::string_view /*name*/, const char* symbol) {
  const void* address = find_symbol(library, symbol);
  if (address == nullptr) return {};
  Dl_info info{};
  if (dladdr(address, &info) != 0 && info.dli_fname != nullptr && is_absolute(info.dli_fname)) {
    return info.dli_fname;
  }
  return mapped_file(reinterpret_cast<uintptr_t>(address));
}

// glibc runs the same destructors for both, and tells them nothing. Only the stack shows who asked.
bool is_being_unloaded() noexcept {
  if (is_in_the_program()) return false;
  const auto visit = [](_Unwind_Context* frame, void* is_closing) {
    // Names, since a program without PIC makes a function's address that of its own stub.
    Dl_info info{};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr(reinterpret_cast<void*>(_Unwind_GetIP(frame) - 1), &info) == 0 ||
        info.dli_sname == nullptr)
      return _URC_NO_REASON;
    const std::string_view function = info.dli_sname;
    *static_cast<bool*>(is_closing) = function == "dlclose";
    return function == "dlclose" || function == "exit" ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  bool is_closing = false;
  _Unwind_Backtrace(visit, &is_closing);
  return is_closing;
}

}  // namespace cublas_lazy::os
