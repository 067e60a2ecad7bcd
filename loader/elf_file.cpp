#include "loader/elf_file.hpp"

#include <elf.h>

#include <cstring>
#include <optional>

#include "loader/os.hpp"
#include "loader/text.hpp"

namespace cublas_lazy {
namespace {

#if defined(__x86_64__)
constexpr int host_machine = EM_X86_64;
#elif defined(__aarch64__)
constexpr int host_machine = EM_AARCH64;
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
constexpr int host_machine = EM_PPC64;
#else
#error "CUDA does not exist for this processor"
#endif

std::string machine_name(int machine) {
  switch (machine) {
    case EM_X86_64: return "x86-64";
    case EM_AARCH64: return "aarch64";
    case EM_PPC64: return "ppc64";
    default: return concat("processor type ", machine);
  }
}

/// Thrown inside the reader only.
struct Defect {
  std::string reason;
};

[[noreturn]] void damaged(std::string_view part) {
  throw Defect{concat("the file is damaged (", part, ")")};
}

}  // namespace

class ElfReader {
 public:
  ElfReader(const ByteSource& source, ElfFile& file) : source_(source), file_(file) {}

  void read() {
    read_segments(read_header());
    read_dynamic_section();
    file_.strings_ = read_mapped<char>(required(DT_STRTAB), required(DT_STRSZ),
                                       most_elf_string_bytes, "string table");
    for (const Elf64_Dyn& entry : dynamic_) {
      if (entry.d_tag == DT_SONAME) file_.soname = name_at(entry.d_un.d_val);
      if (entry.d_tag == DT_NEEDED) file_.needed.push_back(name_at(entry.d_un.d_val));
    }
    read_exports();
  }

 private:
  void expect_bytes(uint64_t offset, uint64_t count) const {
    if (source_.holds(offset, count)) return;
    throw Defect{concat("the file is truncated: it ends after ", source_.size(), " bytes")};
  }

  template <class Item>
  std::vector<Item> read_at(uint64_t offset, uint64_t count, size_t limit, const char* part) const {
    if (count > limit) damaged(concat("oversized ", part));
    expect_bytes(offset, count * sizeof(Item));
    std::vector<Item> items(count);
    if (count > 0 && !source_.read(offset, items.data(), count * sizeof(Item))) {
      throw Defect{"the file cannot be read to its end"};
    }
    return items;
  }

  const Elf64_Phdr& segment_of(uint64_t address, const char* part) const {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) return segment;
    }
    damaged(concat("misplaced ", part));
  }

  uint64_t bytes_mapped_from(uint64_t address, const char* part) const {
    const Elf64_Phdr& segment = segment_of(address, part);
    return segment.p_filesz - (address - segment.p_vaddr);
  }

  template <class Item>
  std::vector<Item> read_mapped(uint64_t address, uint64_t count, size_t limit,
                                const char* part) const {
    if (count > bytes_mapped_from(address, part) / sizeof(Item))
      damaged(concat("oversized ", part));
    const Elf64_Phdr& segment = segment_of(address, part);
    return read_at<Item>(segment.p_offset + (address - segment.p_vaddr), count, limit, part);
  }

  Elf64_Ehdr read_header() const {
    if (source_.size() == 0) throw Defect{"the file is empty"};
    Elf64_Ehdr header{};
    const size_t present = std::min<uint64_t>(source_.size(), sizeof header);
    if (!source_.read(0, &header, present) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
      throw Defect{"it is not an ELF library"};
    }
    expect_bytes(0, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
      throw Defect{"wrong architecture: it is a 32-bit or big-endian library"};
    }
    if (header.e_machine != host_machine) {
      throw Defect{concat("wrong architecture: it is built for ", machine_name(header.e_machine),
                          ", this process is ", machine_name(host_machine))};
    }
    if (header.e_type != ET_DYN) throw Defect{"it is not a shared library"};
    if (header.e_phentsize != sizeof(Elf64_Phdr)) damaged("program header size");
    return header;
  }

  void read_segments(const Elf64_Ehdr& header) {
    segments_ =
        read_at<Elf64_Phdr>(header.e_phoff, header.e_phnum, most_elf_segments, "segment table");
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == PT_LOAD) expect_bytes(segment.p_offset, segment.p_filesz);
    }
    // The section table is never loaded, but it comes last, so it shows a copy cut short.
    expect_bytes(header.e_shoff, uint64_t{header.e_shnum} * header.e_shentsize);
  }

  void read_dynamic_section() {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_DYNAMIC) continue;
      dynamic_ = read_mapped<Elf64_Dyn>(segment.p_vaddr, segment.p_filesz / sizeof(Elf64_Dyn),
                                        most_elf_dynamic_entries, "dynamic section");
      const auto is_end = [](const Elf64_Dyn& entry) { return entry.d_tag == DT_NULL; };
      dynamic_.erase(std::find_if(dynamic_.begin(), dynamic_.end(), is_end), dynamic_.end());
      return;
    }
    damaged("no dynamic section");
  }

  std::optional<uint64_t> find(int64_t tag) const {
    for (const Elf64_Dyn& entry : dynamic_) {
      if (entry.d_tag == tag) return entry.d_un.d_val;
    }
    return std::nullopt;
  }

  uint64_t required(int64_t tag) const {
    if (const std::optional<uint64_t> value = find(tag)) return *value;
    damaged("incomplete dynamic section");
  }

  /// Names too long to be any of NVIDIA's are cut.
  std::string_view name_at(uint64_t offset) const {
    if (offset >= file_.strings_.size()) damaged("name outside the string table");
    const char* start = file_.strings_.data() + offset;
    return {start, strnlen(start, std::min(file_.strings_.size() - offset, longest_elf_name))};
  }

  std::vector<uint32_t> read_hash_words(uint64_t address, uint64_t count) const {
    return read_mapped<uint32_t>(address, count, most_elf_symbols, "hash table");
  }

  /// ELF stores no symbol count, so it is taken from a hash table.
  uint64_t symbol_count() const {
    if (const std::optional<uint64_t> table = find(DT_HASH)) return read_hash_words(*table, 2)[1];
    const uint64_t table = required(DT_GNU_HASH);
    const std::vector<uint32_t> header = read_hash_words(table, 4);
    const uint64_t first_hashed = header[1];
    const uint64_t buckets_at = table + 16 + uint64_t{header[2]} * 8;
    const std::vector<uint32_t> buckets = read_hash_words(buckets_at, header[0]);
    uint64_t last = buckets.empty() ? 0 : *std::max_element(buckets.begin(), buckets.end());
    if (last == 0 || last < first_hashed) return first_hashed;

    // The last chain ends at the first word with its low bit set.
    const uint64_t chains_at = buckets_at + buckets.size() * 4;
    while (last < most_elf_symbols) {
      const uint64_t at = chains_at + (last - first_hashed) * 4;
      const uint64_t words = std::clamp<uint64_t>(bytes_mapped_from(at, "hash table") / 4, 1, 64);
      for (const uint32_t word : read_hash_words(at, words)) {
        ++last;
        if ((word & 1U) != 0) return last;
      }
    }
    damaged("oversized symbol table");
  }

  void read_exports() {
    for (const Elf64_Sym& symbol : read_mapped<Elf64_Sym>(required(DT_SYMTAB), symbol_count(),
                                                          most_elf_symbols, "symbol table")) {
      if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL) {
        file_.exports.push_back(name_at(symbol.st_name));
      }
    }
  }

  const ByteSource& source_;
  ElfFile& file_;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Dyn> dynamic_;
};

ElfFile ElfFile::read(const ByteSource& source) {
  ElfFile file;
  try {
    ElfReader(source, file).read();
  } catch (const Defect& defect) {
    file = ElfFile();
    file.defect = defect.reason;
  }
  return file;
}

ElfFile ElfFile::read(const std::string& path) {
  const os::File source(path);
  if (source.error().empty()) return read(source);
  ElfFile file;
  file.defect = "the file cannot be read: " + source.error();
  return file;
}

bool ElfFile::has_export(std::string_view name) const { return contains(exports, name); }

}  // namespace cublas_lazy
