// Thousands of ranks share a file system, so each may ask little of it.
#include "loader/base/text.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class FileSystem : public Node {
 protected:
  void SetUp() override {
    if (!fs::exists(strace)) GTEST_SKIP() << "strace is not installed";
    if (run(strace, {"/bin/true"}).exit_code != 0) GTEST_SKIP() << "strace is not allowed here";
    add_nvml();
    set_driver(12040, "8.0");
    environment.erase("FAKE_TRACE");
    const std::array<const char*, 5> kits{"12.4", "13.0", "11.8", "12.9", "11.2"};
    for (size_t index = 0; index < 10; ++index) {
      const fs::path& root = roots.emplace_back(scratch / concat("apps/cuda/", index));
      install_fake(kits[index % kits.size()], root / "targets/x86_64-linux/lib");
      fs::create_directory_symlink("targets/x86_64-linux/lib", root / "lib64");
    }
  }

  /// Every call that takes a path or a descriptor, but for mmap.
  size_t calls_for(const std::vector<std::string>& commands) {
    std::vector<std::string> arguments{
        "-f", "-qq", "-e", "trace=%file,%desc", "-o", scratch / "calls", built("probe")};
    arguments.insert(arguments.end(), commands.begin(), commands.end());
    EXPECT_THAT(run(strace, arguments).values(), AllOf(SizeIs(commands.size()), Each("0")));
    const std::vector<std::string> lines = lines_of(read_file(scratch / "calls"));
    return static_cast<size_t>(std::count_if(
        lines.begin(), lines.end(),
        [](const std::string& line) { return line.find(" mmap(") == std::string::npos; }));
  }

  /// From the search to having the driver and all three libraries loaded.
  size_t calls_to_start() {
    const size_t count = calls_for({"malloc", "create"}) - calls_for({});
    std::printf("%zu calls\n", count);
    return count;
  }

  const fs::path strace = "/usr/bin/strace";
  std::vector<fs::path> roots;
};

TEST_F(FileSystem, TenNamedInstallsTakeAtMost300Calls) {
  search(roots);
  EXPECT_LE(calls_to_start(), 300U);
}

TEST_F(FileSystem, TenInstallsInTheAutomaticSearchTakeAtMost300Calls) {
  for (const fs::path& root : roots)
    environment["LD_LIBRARY_PATH"] += ":" + (root / "lib64").string();
  EXPECT_LE(calls_to_start(), 300U);
}

}  // namespace
}  // namespace cublas_lazy::test
