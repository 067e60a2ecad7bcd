// Folders and files for a test to lay out a machine in.
#pragma once

#include <filesystem>
#include <string>

#include "loader/base/byte_source.hpp"

namespace cublas_lazy::test {

namespace fs = std::filesystem;

/// A new folder that is removed with its contents at the end of the scope.
class Scratch {
 public:
  explicit Scratch(const fs::path& parent = fs::temp_directory_path());
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

/// Empty if there is no such file.
std::string read_file(const fs::path& path);

/// Both create the folders on the way, and return the new file.
fs::path write_file(const fs::path& path, const std::string& contents);
fs::path copy_to(const fs::path& from, const fs::path& to);

/// Rewrites the version of cublas_lazy in a module's note.
void pose_as_version(const fs::path& module, const std::string& version);

/// The library folder of one of the fake kits in tests/fakes.
fs::path fake_kit(const std::string& name);

/// Copies the files of a fake kit whose names start with `prefix`, links included.
fs::path install_fake(const std::string& kit, const fs::path& folder,
                      const std::string& prefix = "");

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}
  uint64_t size() const override { return bytes_.size(); }
  bool read(uint64_t offset, void* into, size_t count) const override {
    if (!holds(offset, count)) return false;
    bytes_.copy(static_cast<char*>(into), count, offset);
    return true;
  }

 private:
  std::string_view bytes_;
};

}  // namespace cublas_lazy::test
