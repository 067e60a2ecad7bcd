// The reader of ELF files.
#include <elf.h>

#include <optional>

#include "loader/formats/file_reader.hpp"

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

class ElfReader : public FileReader {
 public:
  using FileReader::FileReader;

  void read(FileKind kind) {
    takes_any_ = kind == FileKind::any;
    read_segments(read_header());
    if (takes_any_) read_notes_and_interpreter();
    const auto is_dynamic = [](const Elf64_Phdr& segment) { return segment.p_type == PT_DYNAMIC; };
    if (takes_any_ && std::none_of(segments_.begin(), segments_.end(), is_dynamic)) return;
    read_dynamic_section();
    strings_ = keep(read_mapped<char>(required(DT_STRTAB), required(DT_STRSZ),
                                      scaled(most_name_bytes), "string table"));
    for (const Elf64_Dyn& entry : dynamic_) {
      if (entry.d_tag == DT_SONAME) file_.soname = name_at(entry.d_un.d_val);
      if (entry.d_tag == DT_NEEDED) file_.needed.push_back(name_at(entry.d_un.d_val));
      if (entry.d_tag == DT_RPATH && takes_any_) file_.rpath = text_at(entry.d_un.d_val);
      if (entry.d_tag == DT_RUNPATH && takes_any_) file_.runpath = text_at(entry.d_un.d_val);
    }
    file_.skips_default_folders = (find(DT_FLAGS_1).value_or(0) & DF_1_NODEFLIB) != 0;
    read_symbols();
  }

 private:
  size_t scaled(size_t limit) const { return takes_any_ ? limit * any_file_factor : limit; }

  void read_notes_and_interpreter() {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_NOTE && segment.p_type != PT_INTERP) continue;
      const uint64_t size = std::min<uint64_t>(segment.p_filesz, most_note_bytes);
      const std::string_view bytes = keep(read_at<char>(segment.p_offset, size, size, "note"));
      if (segment.p_type == PT_NOTE) file_.notes.push_back(bytes);
      if (segment.p_type == PT_INTERP) file_.interpreter = bytes.substr(0, bytes.find('\0'));
    }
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
    expect_magic(ELFMAG, takes_any_ ? "an ELF file" : "an ELF library");
    const auto header = read_one<Elf64_Ehdr>(0);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
      throw Defect{"wrong architecture: it is a 32-bit or big-endian library"};
    }
    if (takes_any_) file_.machine = machine_name(header.e_machine);
    if (header.e_machine != host_machine && !takes_any_) {
      wrong_architecture(machine_name(header.e_machine), machine_name(host_machine));
    }
    if (header.e_type != ET_DYN && !(takes_any_ && header.e_type == ET_EXEC))
      throw Defect{takes_any_ ? "it is neither a program nor a shared library"
                              : "it is not a shared library"};
    if (header.e_phentsize != sizeof(Elf64_Phdr)) damaged("program header size");
    return header;
  }

  void read_segments(const Elf64_Ehdr& header) {
    segments_ = read_at<Elf64_Phdr>(header.e_phoff, header.e_phnum, most_segments, "segment table");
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
                                        most_dynamic_entries, "dynamic section");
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

  std::string_view name_at(uint64_t offset) const {
    if (offset >= strings_.size()) damaged("name outside the string table");
    return first_name_in(strings_.substr(offset));
  }

  /// A run path can be longer than any name.
  std::string_view text_at(uint64_t offset) const {
    const std::string_view rest =
        strings_.substr(static_cast<size_t>(name_at(offset).data() - strings_.data()));
    return rest.substr(0, rest.find('\0'));
  }

  std::vector<uint32_t> read_hash_words(uint64_t address, uint64_t count) const {
    return read_mapped<uint32_t>(address, count, scaled(most_symbols), "hash table");
  }

  /// A file that exports nothing has an empty hash table, but every import is in a relocation.
  uint64_t symbols_relocated() const {
    uint64_t count = 1;
    for (const auto& [table, size] :
         {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
      if (find(size).value_or(0) == 0) continue;
      for (const Elf64_Rela& relocation :
           read_mapped<Elf64_Rela>(required(table), required(size) / sizeof(Elf64_Rela),
                                   scaled(most_symbols), "relocations")) {
        count = std::max(count, ELF64_R_SYM(relocation.r_info) + 1);
      }
    }
    return count;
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
    if (last == 0 || last < first_hashed) return takes_any_ ? symbols_relocated() : first_hashed;

    // The last chain ends at the first word with its low bit set.
    const uint64_t chains_at = buckets_at + buckets.size() * 4;
    while (last < scaled(most_symbols)) {
      const uint64_t at = chains_at + (last - first_hashed) * 4;
      const uint64_t words = std::clamp<uint64_t>(bytes_mapped_from(at, "hash table") / 4, 1, 64);
      for (const uint32_t word : read_hash_words(at, words)) {
        ++last;
        if ((word & 1U) != 0) return last;
      }
    }
    damaged("oversized symbol table");
  }

  void read_symbols() {
    for (const Elf64_Sym& symbol : read_mapped<Elf64_Sym>(required(DT_SYMTAB), symbol_count(),
                                                          scaled(most_symbols), "symbol table")) {
      if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
      if (symbol.st_shndx != SHN_UNDEF) {
        file_.exports.push_back(name_at(symbol.st_name));
      } else if (takes_any_ && ELF64_ST_BIND(symbol.st_info) != STB_WEAK) {
        file_.imports.push_back({{}, name_at(symbol.st_name)});
      }
    }
  }

  bool takes_any_ = false;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Dyn> dynamic_;
  std::string_view strings_;
};

}  // namespace

LibraryFile LibraryFile::read_elf(const ByteSource& source, FileKind kind) {
  return FileReader::read_with<ElfReader>(source, kind);
}

}  // namespace cublas_lazy
