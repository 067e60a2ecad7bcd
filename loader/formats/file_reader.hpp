// What the readers of ELF and PE files share: checked reads, and the wording of defects.
#pragma once

#include "loader/base/text.hpp"
#include "loader/formats/library_file.hpp"

namespace cublas_lazy {

class FileReader {
 public:
  FileReader(const ByteSource& source, LibraryFile& file) : source_(source), file_(file) {}

  template <class Reader, class... Options>
  static LibraryFile read_with(const ByteSource& source, Options... options) {
    LibraryFile file;
    try {
      Reader(source, file).read(options...);
    } catch (const Defect& defect) {
      file = LibraryFile();
      file.defect = defect.reason;
    }
    return file;
  }

 protected:
  /// Thrown inside a reader only.
  struct Defect {
    std::string reason;
  };

  [[noreturn]] static void damaged(std::string_view part) {
    throw Defect{concat("the file is damaged (", part, ")")};
  }

  [[noreturn]] static void wrong_architecture(std::string_view theirs, std::string_view ours) {
    throw Defect{
        concat("wrong architecture: it is built for ", theirs, ", this process is ", ours)};
  }

  void expect_magic(std::string_view magic, const char* kind_of_file) const {
    if (source_.size() == 0) throw Defect{"the file is empty"};
    std::string start(magic.size(), '\0');
    if (!source_.read(0, start.data(), start.size()) || start != magic) {
      throw Defect{concat("it is not ", kind_of_file)};
    }
  }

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

  template <class Item>
  Item read_one(uint64_t offset) const {
    return read_at<Item>(offset, 1, 1, "header")[0];
  }

  /// The text stays valid for as long as the file's names do.
  std::string_view keep(std::vector<char> text) {
    const std::vector<char>& kept = file_.names_.emplace_back(std::move(text));
    return {kept.data(), kept.size()};
  }

  static std::string_view first_name_in(std::string_view bytes) {
    bytes = bytes.substr(0, longest_name);
    return bytes.substr(0, bytes.find('\0'));
  }

  const ByteSource& source_;
  LibraryFile& file_;
};

}  // namespace cublas_lazy
