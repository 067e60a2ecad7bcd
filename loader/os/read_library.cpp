#include "loader/os/read_library.hpp"

#include "loader/base/text.hpp"
#include "loader/os/os.hpp"

namespace cublas_lazy {
namespace {

/// Most of what a reader wants lies at the start of the file, and one read brings it all.
class ReadAhead final : public ByteSource {
 public:
  explicit ReadAhead(const ByteSource& source)
      : source_(source), start_(std::min<uint64_t>(source.size(), size_t{48} << 10), '\0') {
    if (!source.read(0, start_.data(), start_.size())) start_.clear();
  }

  uint64_t size() const override { return source_.size(); }

  bool read(uint64_t offset, void* into, size_t count) const override {
    if (offset > start_.size() || count > start_.size() - offset)
      return source_.read(offset, into, count);
    start_.copy(static_cast<char*>(into), count, offset);
    return true;
  }

 private:
  const ByteSource& source_;
  std::string start_;
};

}  // namespace

LibraryFile read_library(const std::string& path) {
  const os::File source(path);
  if (!source.error().empty()) {
    LibraryFile file;
    file.defect = "the file cannot be read: " + source.error();
    return file;
  }
#ifdef _WIN32
  return LibraryFile::read_pe(ReadAhead(source));
#else
  return LibraryFile::read_elf(ReadAhead(source));
#endif
}

}  // namespace cublas_lazy
