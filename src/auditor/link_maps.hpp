// Reads a module that the system's loader has mapped, and may not have relocated yet.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cublas_lazy::auditor {

/// Of an entry in the dynamic section; 0 if there is none.
inline uintptr_t value_of(const link_map& module, int64_t tag) {
  for (const Elf64_Dyn* entry = module.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

template <class Item>
const Item* table_of(const link_map& module, int64_t tag) {
  // glibc has moved these in place, except where the section is read-only.
  const uintptr_t address = value_of(module, tag);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const Item*>(address < module.l_addr ? address + module.l_addr : address);
}

bool needs(const link_map& module, std::string_view name);

/// Under an auditor glibc lays out thread-local storage before it loads the program's libraries.
/// What they need of the static kind must then fit into a small surplus, which is meant for dlopen.
class StaticTls {
 public:
  explicit StaticTls(size_t room) : room_(room) {}

  /// The program comes first.
  void add(const link_map& module);
  size_t bytes_needed() const { return static_bytes_; }
  bool fits() const { return bytes_needed() <= room_; }

 private:
  void add_what_is_imported();

  const size_t room_;
  bool has_program_ = false;
  std::set<std::string> imported_;
  std::vector<const link_map*> unread_importers_;
  size_t static_bytes_ = 0;
  std::map<const link_map*, size_t> dynamic_bytes_;
  size_t all_bytes_ = 0;
};

}  // namespace cublas_lazy::auditor
