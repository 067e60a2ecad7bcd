#include "src/auditor/link_maps.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "loader/base/path.hpp"

namespace cublas_lazy::auditor {
namespace {

bool has_static_tls(const link_map& module) {
  return (value_of(module, DT_FLAGS) & DF_STATIC_TLS) != 0;
}

size_t tls_bytes_of(const link_map& module) {
  const int file = open(module.l_name, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  Elf64_Ehdr header{};
  std::vector<Elf64_Phdr> segments(read(file, &header, sizeof header) > 0 ? header.e_phnum : 0);
  if (pread(file, segments.data(), segments.size() * sizeof(Elf64_Phdr),
            static_cast<off_t>(header.e_phoff)) < 0)
    segments.clear();
  close(file);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_TLS) return segment.p_memsz + segment.p_align;
  }
  return 0;
}

void add_imported_thread_locals(const link_map& module, std::set<std::string>& names) {
  const auto* relocations = table_of<Elf64_Rela>(module, DT_RELA);
  const auto* symbols = table_of<Elf64_Sym>(module, DT_SYMTAB);
  const size_t count = value_of(module, DT_RELASZ) / sizeof(Elf64_Rela);
  for (size_t index = value_of(module, DT_RELACOUNT); index < count; ++index) {
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocations[index].r_info)];
    if (ELF64_ST_TYPE(symbol.st_info) == STT_TLS && symbol.st_shndx == SHN_UNDEF)
      names.insert(table_of<char>(module, DT_STRTAB) + symbol.st_name);
  }
}

bool may_define_any(const link_map& module, const std::set<std::string>& names) {
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return memmem(table_of<char>(module, DT_STRTAB), value_of(module, DT_STRSZ), name.c_str(),
                  name.size() + 1) != nullptr;
  });
}

/// glibc adds room for these with each auditor.
bool is_of_glibc(const link_map& module) {
  return contains(std::array<std::string_view, 3>{"libc.so.6", "libm.so.6", "libresolv.so.2"},
                  file_name(module.l_name));
}

}  // namespace

bool needs(const link_map& module, std::string_view name) {
  const char* names = table_of<char>(module, DT_STRTAB);
  for (const Elf64_Dyn* entry = module.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED && name == names + entry->d_un.d_val) return true;
  }
  return false;
}

void StaticTls::add(const link_map& module) {
  if (is_of_glibc(module)) return;
  const bool is_program = !std::exchange(has_program_, true);
  if (is_program || has_static_tls(module)) unread_importers_.push_back(&module);
  const size_t bytes = is_program ? 0 : tls_bytes_of(module);
  if (bytes == 0 && !has_static_tls(module)) return;
  if (has_static_tls(module)) {
    static_bytes_ += bytes;
  } else {
    dynamic_bytes_[&module] = bytes;
  }
  all_bytes_ += bytes;
  if (all_bytes_ > room_) add_what_is_imported();
}

/// A module whose own is static makes static whatever it imports, too.
void StaticTls::add_what_is_imported() {
  for (const link_map* importer : std::exchange(unread_importers_, {}))
    add_imported_thread_locals(*importer, imported_);
  for (auto& [module, bytes] : dynamic_bytes_) {
    if (bytes > 0 && may_define_any(*module, imported_)) static_bytes_ += std::exchange(bytes, 0);
  }
}

}  // namespace cublas_lazy::auditor
