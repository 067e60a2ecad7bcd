#include "tests/support/files.hpp"

#include <fstream>
#include <random>
#include <sstream>

#include "loader/base/text.hpp"
#include "loader/formats/note.hpp"
#include "tests/support/command.hpp"

namespace cublas_lazy::test {

Scratch::Scratch(const fs::path& parent) {
  std::random_device random;
  do {
    path_ = fs::canonical(parent) / concat("cublas_lazy-", random());
  } while (!fs::create_directory(path_));
  fs::permissions(path_, fs::perms::owner_all);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

fs::path write_file(const fs::path& path, const std::string& contents) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

fs::path copy_to(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  fs::copy_file(from, to, fs::copy_options::overwrite_existing);
  return to;
}

void pose_as_version(const fs::path& module, const std::string& version) {
  std::string bytes = read_file(module);
  const Note blank;
  const std::string start(reinterpret_cast<const char*>(&blank), offsetof(Note, contents));
  const size_t size = version.size() + 1;
  write_file(module, bytes.replace(bytes.find(start) + start.size(), size, version.c_str(), size));
}

fs::path fake_kit(const std::string& name) {
  return build_folder() / "fakes" / name / (is_windows ? "bin" : "lib64");
}

fs::path install_fake(const std::string& kit, const fs::path& folder, const std::string& prefix) {
  fs::create_directories(folder);
  for (const fs::path& file : fs::directory_iterator(fake_kit(kit))) {
    const fs::path target = folder / file.filename();
    if (!starts_with(file.filename().string(), prefix) || fs::is_symlink(target)) continue;
    fs::copy(file, target, fs::copy_options::copy_symlinks);
  }
  return folder;
}

}  // namespace cublas_lazy::test
