#include "tools/python/hook/rebind.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "src/auditor/link_maps.hpp"

namespace cublas_lazy::hook {
namespace {

using auditor::table_of;
using auditor::value_of;

// NOLINTBEGIN(performance-no-int-to-ptr): the dynamic loader hands out addresses as integers.
class Module {
 public:
  explicit Module(const dl_phdr_info& info) : info_(info) {
    map_.l_addr = info.dlpi_addr;
    if (const Elf64_Phdr* dynamic = segment(PT_DYNAMIC))
      map_.l_ld = reinterpret_cast<Elf64_Dyn*>(info.dlpi_addr + dynamic->p_vaddr);
  }

  bool holds(uintptr_t address) const { return segment(PT_LOAD, address) != nullptr; }

  /// Shows each word that the loader has filled, or will fill, with a symbol's address.
  template <class Visit>
  void for_each_slot(Visit visit) const {
    for (const auto& [table, bytes] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
      const auto* relocations = table_of<Elf64_Rela>(map_, table);
      // The relative ones come first, and are most.
      for (size_t index = table == DT_RELA ? value_of(map_, DT_RELACOUNT) : 0;
           index < value_of(map_, bytes) / sizeof(Elf64_Rela); ++index) {
        const size_t symbol = ELF64_R_SYM(relocations[index].r_info);
        const uintptr_t slot = map_.l_addr + relocations[index].r_offset;
        if (symbol != 0 && slot % alignof(uintptr_t) == 0)
          visit(symbol, *reinterpret_cast<uintptr_t*>(slot));
      }
    }
  }

  std::string_view name_of(size_t symbol) const {
    return table_of<char>(map_, DT_STRTAB) + table_of<Elf64_Sym>(map_, DT_SYMTAB)[symbol].st_name;
  }

  /// In the symbol table, which later modules are bound by. Each version has an entry of its own.
  void redefine(std::string_view function, uintptr_t original, uintptr_t replacement) const {
    if (value_of(map_, DT_GNU_HASH) == 0) return;
    uint32_t hash = 5381;
    for (const char letter : function) hash = hash * 33 + static_cast<unsigned char>(letter);
    const auto* header = table_of<uint32_t>(map_, DT_GNU_HASH);
    const uint32_t* buckets = header + 4 + size_t{2} * header[2];
    const uint32_t* chains = buckets + header[0] - header[1];
    auto* symbols = const_cast<Elf64_Sym*>(table_of<Elf64_Sym>(map_, DT_SYMTAB));
    for (uint32_t index = buckets[hash % header[0]]; index != 0; ++index) {
      if (map_.l_addr + symbols[index].st_value == original && name_of(index) == function)
        write(symbols[index].st_value, replacement - map_.l_addr);
      if ((chains[index] & 1U) != 0) break;
    }
  }

  void write(uintptr_t& word, uintptr_t value) const {
    const auto address = reinterpret_cast<uintptr_t>(&word);
    const auto page_size = static_cast<uintptr_t>(getpagesize());
    const uintptr_t page = address & -page_size;
    const uint32_t flags = segment(PT_LOAD, address)->p_flags;
    // The loader has made these read-only, but for a last page that they share.
    const Elf64_Phdr* relro = segment(PT_GNU_RELRO);
    const bool is_sealed = relro != nullptr && page + page_size > map_.l_addr + relro->p_vaddr &&
                           page + page_size <= map_.l_addr + relro->p_vaddr + relro->p_memsz;
    const int protection = PROT_READ | ((flags & PF_X) != 0 ? PROT_EXEC : 0) |
                           ((flags & PF_W) != 0 && !is_sealed ? PROT_WRITE : 0);
    // An old C library has its symbols among its code, which other threads may be running.
    // NOLINTBEGIN(clang-analyzer-security.MmapWriteExec)
    if (mprotect(reinterpret_cast<void*>(page), page_size, protection | PROT_WRITE) != 0) return;
    __atomic_store_n(&word, value, __ATOMIC_RELEASE);
    mprotect(reinterpret_cast<void*>(page), page_size, protection);
    // NOLINTEND(clang-analyzer-security.MmapWriteExec)
  }

 private:
  /// The first of its type, or the one that holds an address.
  const Elf64_Phdr* segment(uint32_t type, uintptr_t address = 0) const {
    for (size_t index = 0; index < info_.dlpi_phnum; ++index) {
      const Elf64_Phdr& one = info_.dlpi_phdr[index];
      if (one.p_type == type &&
          (address == 0 || address - info_.dlpi_addr - one.p_vaddr < one.p_memsz))
        return &one;
    }
    return nullptr;
  }

  const dl_phdr_info& info_;
  link_map map_{};
};
// NOLINTEND(performance-no-int-to-ptr)

template <class Visit>
void for_each_module(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        (*static_cast<Visit*>(data))(Module(*info));
        return 0;
      },
      &visit);
}

}  // namespace

void rebind(std::string_view function, uintptr_t replacement) {
  // This module is bound when it is loaded, so its slot has what all others get.
  uintptr_t original = 0;
  for_each_module([&](const Module& module) {
    if (!module.holds(replacement)) return;
    module.for_each_slot([&](size_t symbol, uintptr_t slot) {
      if (module.name_of(symbol) == function) original = slot;
    });
  });
  if (original == 0) return;
  for_each_module([&](const Module& module) {
    if (module.holds(original)) {
      module.redefine(function, original, replacement);
    } else if (!module.holds(replacement)) {
      module.for_each_slot([&](size_t /*symbol*/, uintptr_t& slot) {
        if (slot == original) module.write(slot, replacement);
      });
    }
  });
}

}  // namespace cublas_lazy::hook
