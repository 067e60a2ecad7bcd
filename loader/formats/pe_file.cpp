// The reader of Windows DLLs. It uses no system header, so it builds and is fuzzed everywhere.
#include <array>
#include <optional>

#include "loader/formats/file_reader.hpp"
#include "loader/formats/note.hpp"

namespace cublas_lazy {
namespace {

// The structures of Microsoft's PE format, with names for the fields that we read.

struct Table {
  uint32_t address;
  uint32_t size;
};

struct FileHeader {
  uint32_t signature;
  uint16_t machine;
  uint16_t section_count;
  std::array<uint32_t, 3> unread;
  uint16_t optional_header_size;
  uint16_t flags;
};

struct OptionalHeader {
  uint16_t magic;
  std::array<uint16_t, 53> unread;
  uint32_t table_count;
};

struct Section {
  std::array<char, 8> name;
  uint32_t loaded_size;
  uint32_t address;
  uint32_t size;
  uint32_t offset;
  std::array<uint32_t, 4> unread;
};

struct ExportDirectory {
  std::array<uint32_t, 3> unread;
  uint32_t own_name;
  std::array<uint32_t, 2> ordinals;
  uint32_t name_count;
  uint32_t functions;
  uint32_t names;
};

struct ImportDirectory {
  uint32_t lookups;
  std::array<uint32_t, 2> unread;
  uint32_t library_name;
  uint32_t addresses;
};

struct ResourceFolder {
  std::array<uint32_t, 3> unread;
  uint16_t named_count;
  uint16_t numbered_count;
};

struct ResourceEntry {
  uint32_t number;
  uint32_t offset;
};

enum TableIndex : size_t { exports = 0, imports = 1, resources = 2, certificates = 4 };

constexpr uint16_t machine_x86_64 = 0x8664;

std::string machine_name(uint16_t machine) {
  switch (machine) {
    case machine_x86_64: return "x86-64";
    case 0x14c: return "32-bit x86";
    case 0xaa64: return "aarch64";
    default: return concat("processor type ", machine);
  }
}

/// NVIDIA's numeric file version runs the parts together, so 1310 is 13.1.0 and 11113 is 11.11.3.
/// Only the description has them apart.
std::string version_in_description(const std::vector<char16_t>& resource) {
  constexpr std::u16string_view key = u"FileDescription";
  constexpr std::u16string_view marker = u"Version ";
  std::u16string_view text(resource.data(), resource.size());
  text.remove_prefix(std::min(text.find(key), text.size()));
  text.remove_prefix(std::min(text.find_first_not_of(u'\0', key.size()), text.size()));
  text = text.substr(0, text.find(u'\0'));
  const size_t at = text.rfind(marker);
  if (at == std::u16string_view::npos) return {};
  text.remove_prefix(at + marker.size());
  std::string number;
  for (const char16_t letter : text.substr(0, text.find_first_not_of(u"0123456789."))) {
    number += static_cast<char>(letter);
  }
  return number;
}

class PeReader : public FileReader {
 public:
  using FileReader::FileReader;

  void read(FileKind kind) {
    read_headers(kind);
    if (tables_[exports].address != 0) read_exports();
    if (tables_[imports].address != 0) read_imports();
    if (tables_[resources].address != 0) read_version();
    for (const Section& section : sections_) {
      if (std::string_view(section.name.data(), section.name.size()) != CUBLAS_LAZY_PE_NOTE_SECTION)
        continue;
      file_.notes.push_back(
          keep(read_at<char>(section.offset, section.size, most_note_bytes, "note")));
    }
  }

 private:
  void read_headers(FileKind kind) {
    constexpr uint64_t place_of_header = 0x3c;
    constexpr uint32_t pe_signature = 0x4550;
    constexpr uint16_t dll_flag = 0x2000;
    constexpr uint16_t magic_64_bit = 0x20b;
    constexpr uint32_t most_tables = 16;
    expect_magic("MZ", "a DLL");
    const uint64_t header_at = read_one<uint32_t>(place_of_header);
    const auto header = read_one<FileHeader>(header_at);
    if (header.signature != pe_signature) throw Defect{"it is not a DLL"};
    if (header.machine != machine_x86_64) {
      wrong_architecture(machine_name(header.machine), machine_name(machine_x86_64));
    }
    if (kind == FileKind::loadable_library && (header.flags & dll_flag) == 0)
      throw Defect{"it is a program, not a DLL"};

    const uint64_t optional_at = header_at + sizeof header;
    const auto optional = read_one<OptionalHeader>(optional_at);
    if (optional.magic != magic_64_bit) damaged("optional header");
    tables_ = read_at<Table>(optional_at + sizeof optional,
                             std::min(optional.table_count, most_tables), most_tables, "header");
    tables_.resize(most_tables);
    sections_ = read_at<Section>(optional_at + header.optional_header_size, header.section_count,
                                 most_segments, "section table");
    for (const Section& section : sections_) {
      if (section.size > 0) expect_bytes(section.offset, section.size);
    }
    // The signature is never loaded, but it comes last, so it shows a copy cut short.
    expect_bytes(tables_[certificates].address, tables_[certificates].size);
  }

  struct Span {
    uint64_t offset;
    uint64_t size;
  };

  /// Where an address lies in the file, and how much of its section follows.
  Span locate(uint64_t address, const char* part) const {
    for (const Section& section : sections_) {
      const uint64_t inside = address - section.address;
      if (inside < section.size) return {section.offset + inside, section.size - inside};
    }
    damaged(concat("misplaced ", part));
  }

  /// Names and small records lie close together, and the file may be on a network share.
  std::string_view bytes_at(uint64_t address, size_t wanted, const char* part) {
    constexpr uint64_t window_size = 4 * longest_name;
    const Span span = locate(address, part);
    const uint64_t size = std::min<uint64_t>(wanted, span.size);
    if (span.offset < window_at_ || span.offset + size > window_at_ + window_.size()) {
      window_ = read_at<char>(span.offset, std::min(window_size, span.size), window_size, part);
      window_at_ = span.offset;
    }
    return {window_.data() + (span.offset - window_at_), size};
  }

  template <class Record>
  Record record_at(uint64_t address, const char* part) {
    const std::string_view bytes = bytes_at(address, sizeof(Record), part);
    if (bytes.size() < sizeof(Record)) damaged(concat("misplaced ", part));
    Record record{};
    bytes.copy(reinterpret_cast<char*>(&record), sizeof record);
    return record;
  }

  template <class Item>
  std::vector<Item> items_at(uint64_t address, uint64_t count, size_t limit, const char* part) {
    if (count == 0) return {};
    const Span span = locate(address, part);
    if (count > span.size / sizeof(Item)) damaged(concat("oversized ", part));
    return read_at<Item>(span.offset, count, limit, part);
  }

  std::string_view name_at(uint64_t address) {
    const std::string_view name = first_name_in(bytes_at(address, longest_name, "name"));
    name_bytes_ += name.size();
    if (name_bytes_ > most_name_bytes) damaged("oversized names");
    return keep({name.begin(), name.end()});
  }

  void read_exports() {
    const auto directory = record_at<ExportDirectory>(tables_[exports].address, "export table");
    file_.soname = name_at(directory.own_name);
    for (const uint32_t name :
         items_at<uint32_t>(directory.names, directory.name_count, most_symbols, "export table")) {
      file_.exports.push_back(name_at(name));
    }
  }

  void read_imports() {
    for (uint64_t at = tables_[imports].address;; at += sizeof(ImportDirectory)) {
      const auto directory = record_at<ImportDirectory>(at, "import table");
      if (directory.library_name == 0 || directory.addresses == 0) return;
      if (file_.needed.size() == most_dynamic_entries) damaged("oversized import table");
      const std::string_view library = file_.needed.emplace_back(name_at(directory.library_name));
      for (const uint64_t lookup :
           lookups_at(directory.lookups != 0 ? directory.lookups : directory.addresses)) {
        constexpr uint64_t hint_size = 2;
        const bool is_by_ordinal = lookup >> 63U != 0;
        if (!is_by_ordinal) file_.imports.push_back({library, name_at(lookup + hint_size)});
      }
    }
  }

  std::vector<uint64_t> lookups_at(uint64_t address) {
    std::vector<uint64_t> lookups;
    for (;; address += sizeof(uint64_t)) {
      const auto lookup = record_at<uint64_t>(address, "import table");
      if (lookup == 0) return lookups;
      if (++import_count_ > most_symbols) damaged("oversized import table");
      lookups.push_back(lookup);
    }
  }

  /// The offset of the folder's entry with this number, or of its first if none is asked for.
  std::optional<uint32_t> resource_in(uint32_t folder_offset, std::optional<uint32_t> number) {
    constexpr uint32_t folder_flag = 0x80000000;
    const uint64_t at = uint64_t{tables_[resources].address} + folder_offset;
    const auto folder = record_at<ResourceFolder>(at, "resources");
    const size_t count = size_t{folder.named_count} + folder.numbered_count;
    for (const ResourceEntry& entry :
         items_at<ResourceEntry>(at + sizeof folder, count, most_symbols, "resources")) {
      if (!number || entry.number == *number) return entry.offset & ~folder_flag;
    }
    return std::nullopt;
  }

  /// Resources are filed by type, then by name, then by language.
  void read_version() {
    constexpr uint32_t version_type = 16;
    std::optional<uint32_t> offset = resource_in(0, version_type);
    if (offset) offset = resource_in(*offset, std::nullopt);
    if (offset) offset = resource_in(*offset, std::nullopt);
    if (!offset) return;
    const auto data = record_at<Table>(uint64_t{tables_[resources].address} + *offset, "resources");
    file_.stated_version = version_in_description(items_at<char16_t>(
        data.address, data.size / 2, largest_version_resource / 2, "version resource"));
  }

  std::vector<Table> tables_;
  std::vector<Section> sections_;
  std::vector<char> window_;
  uint64_t window_at_ = 0;
  size_t name_bytes_ = 0;
  size_t import_count_ = 0;
};

}  // namespace

LibraryFile LibraryFile::read_pe(const ByteSource& source, FileKind kind) {
  return FileReader::read_with<PeReader>(source, kind);
}

}  // namespace cublas_lazy
