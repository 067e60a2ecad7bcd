#include "tests/support/sample_dll.hpp"

#include "tests/support/damage.hpp"

namespace cublas_lazy::test {
namespace {

using Words = std::vector<uint32_t>;

constexpr uint32_t section_offset = 0x200;
constexpr uint32_t section_address = 0x1000;

/// The one section. Adding something gives its address.
struct Section {
  std::string bytes;

  uint32_t end() const { return section_address + static_cast<uint32_t>(bytes.size()); }

  template <class Items>
  uint32_t add(const Items& items) {
    const uint32_t address = end();
    bytes.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]);
    return address;
  }

  uint32_t add_name(std::string name) {
    name.resize(name.size() / 4 * 4 + 4);
    return add(name);
  }
};

uint32_t add_exports(const SampleDll& dll, Section& section) {
  Words names;
  for (const std::string& name : dll.exports) names.push_back(section.add_name(name));
  const uint32_t table = section.add(names);
  const auto count = static_cast<uint32_t>(names.size());
  return section.add(Words{0, 0, 0, section.add_name(dll.name), 1, count, count, 0, table, 0});
}

uint32_t add_imports(const SampleDll& dll, Section& section) {
  std::vector<uint64_t> lookups;
  lookups.reserve(dll.imports.size() + 2);
  for (const std::string& name : dll.imports) lookups.push_back(section.add_name("??" + name));
  lookups.insert(lookups.end(), {(uint64_t{1} << 63U) + 7, 0});
  const uint32_t table = section.add(lookups);
  const uint32_t library = section.add_name(dll.needed);
  const uint32_t start = section.end();
  for (size_t time = 0; time < dll.times_needed; ++time)
    section.add(Words{table, 0, 0, library, table});
  section.add(Words(5));
  return start;
}

uint32_t add_version(const SampleDll& dll, Section& section) {
  constexpr uint32_t folder = 0x80000000;
  constexpr uint32_t one_entry = 1U << 16U;
  using namespace std::string_literals;
  const std::u16string text = u"FileDescription\0\0"s + dll.description + u"\0FileVersion"s;
  const uint32_t text_at = section.add(text);
  const uint32_t start = section.add(Words{0, 0, 0, one_entry, 16, folder + 24});
  section.add(Words{0, 0, 0, one_entry, 1, folder + 48});
  section.add(Words{0, 0, 0, one_entry, 1033, 72});
  section.add(Words{text_at, static_cast<uint32_t>(text.size() * 2), 0, 0});
  return start;
}

}  // namespace

std::string SampleDll::bytes() const {
  constexpr size_t table_count = 16;
  constexpr size_t sections_at = tables_at + table_count * 8;
  std::string header = "MZ";
  header.resize(section_offset);
  poke(header, 0x3c, std::array<uint32_t, 2>{0x40, 0x4550});
  poke(header, machine_at, std::array<uint16_t, 2>{0x8664, 1});
  poke(header, flags_at - 2, std::array<uint16_t, 3>{sections_at - magic_at, 0x2022, 0x20b});
  poke(header, tables_at - 4, uint32_t{table_count});

  Section section;
  poke(header, tables_at, add_exports(*this, section));
  poke(header, tables_at + 8, add_imports(*this, section));
  poke(header, tables_at + 16, add_version(*this, section));
  const auto size = static_cast<uint32_t>(section.bytes.size());
  poke(header, sections_at + 8,
       std::array<uint32_t, 4>{size, section_address, size, section_offset});
  return header + section.bytes;
}

}  // namespace cublas_lazy::test
