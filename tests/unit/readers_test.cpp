// The readers of ELF files and of the loader's cache.
#include <elf.h>

#include <cstring>
#include <random>

#include "loader/discover/places.hpp"
#include "loader/formats/loader_cache.hpp"
#include "loader/os/read_library.hpp"
#include "tests/fuzz/properties.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

using testing::Contains;

std::string library_bytes() { return read_file(fake_kit("12.4") / "libcublasLt.so"); }

TEST(ElfReader, GivesSonameNeedsAndExportsButNoImports) {
  const LibraryFile file = read_library(fake_kit("11.8") / "libcublas.so");
  EXPECT_EQ(file.defect, "");
  EXPECT_EQ(file.soname, "libcublas.so.11");
  EXPECT_THAT(file.needed, Contains("libcublasLt.so.11"));
  EXPECT_THAT(file.exports, AllOf(Contains("cublasSgemm_v2"), Contains("cublasZtrttp"),
                                  SizeIs(testing::Gt(480U))));
  EXPECT_FALSE(file.has_export("cublasLtGetProperty"));
  EXPECT_FALSE(file.has_export("cublasSgemm_v2_64"));
}

TEST(ElfReader, RejectsEveryTruncation) {
  const std::string bytes = library_bytes();
  for (size_t length = SELFMAG; length < bytes.size(); length += length < 700 ? 1 : 97) {
    ASSERT_THAT(LibraryFile::read_elf(MemorySource({bytes.data(), length})).defect,
                HasSubstr("truncated"))
        << length;
  }
}

TEST(ElfReader, NamesWhatIsWrong) {
  const auto defect_with = [](size_t offset, auto value) {
    std::string bytes = library_bytes();
    poke(bytes, offset, value);
    return LibraryFile::read_elf(MemorySource(bytes)).defect;
  };
  EXPECT_THAT(defect_with(EI_CLASS, char{ELFCLASS32}), HasSubstr("32-bit"));
  EXPECT_THAT(defect_with(offsetof(Elf64_Ehdr, e_machine), uint16_t{EM_RISCV}),
              HasSubstr("wrong architecture"));
  EXPECT_THAT(defect_with(offsetof(Elf64_Ehdr, e_type), uint16_t{ET_REL}),
              HasSubstr("not a shared library"));
  EXPECT_THAT(defect_with(offsetof(Elf64_Ehdr, e_phnum), uint16_t{most_segments + 1}),
              HasSubstr("oversized"));
}

TEST(ElfReader, KeepsItsPropertiesUnderSeededDamage) {
  const std::string bytes = library_bytes();
  std::mt19937 random(1);
  size_t rejected = 0;
  for (int round = 0; round < 20000; ++round) {
    const std::string damaged = mutated(bytes, random);
    ASSERT_EQ(broken_by_library_file(damaged), "") << "round " << round;
    rejected += LibraryFile::read_elf(MemorySource(damaged)).defect.empty() ? 0U : 1U;
  }
  EXPECT_GT(rejected, 1000U) << "the damage must reach what the reader reads";
}

std::string cache_with(const std::vector<std::pair<uint32_t, std::string>>& entries) {
  std::string bytes = "glibc-ld.so.cache1.1";
  bytes.resize(48 + 24 * entries.size());
  poke(bytes, 20, static_cast<uint32_t>(entries.size()));
  for (size_t index = 0; index < entries.size(); ++index) {
    poke(bytes, 48 + 24 * index, entries[index].first);
    poke(bytes, 48 + 24 * index + 8, static_cast<uint32_t>(bytes.size()));
    poke(bytes, 48 + 24 * index + 4,
         static_cast<uint32_t>(bytes.size() + entries[index].second.rfind('/') + 1));
    bytes += entries[index].second + '\0';
  }
  return bytes;
}

TEST(LoaderCache, TheDriverIsSoughtWhereLdSoFindsItsName) {
  const Scratch root;
  write_file(root / "etc/ld.so.cache", cache_with({{0x303, "/usr/lib/x/libz.so.1"},
                                                   {0x003, "/lib32/libcuda.so.1"},
                                                   {0x303, "/compat/libcuda.so.1"},
                                                   {0x303, "/usr/lib/x/libcuda.so.1"}}));
  Process process{[](std::string_view name) { return name == "LD_LIBRARY_PATH" ? "/path" : ""; },
                  {{"/bin/program", "", {}, {"/own"}, true, true}},
                  false,
                  root.path()};
  const auto first_folders = [&] {
    const std::vector<std::string> folders = driver_folders(process);
    return std::vector(folders.begin(), folders.begin() + 4);
  };
  EXPECT_THAT(first_folders(), ElementsAre("/path", "/own", "/compat", "/usr/lib/x"));
  process.modules[0].has_rpath = true;
  EXPECT_THAT(first_folders(), ElementsAre("/own", "/path", "/compat", "/usr/lib/x"));
}

TEST(LoaderCache, GivesEach64BitFolderOnceInEitherFormat) {
  const std::string cache = cache_with({{0x303, "/opt/a/libx.so"},
                                        {0x003, "/lib32/libx.so"},
                                        {0x303, "/opt/b/liby.so"},
                                        {0x303, "/opt/a/libz.so"},
                                        {0x303, "relative/libz.so"}});
  EXPECT_THAT(folders_in_loader_cache(MemorySource(cache)), ElementsAre("/opt/a", "/opt/b"));
  std::string old = "ld.so-1.7.0";
  old.resize(16 + 12 + 4);
  poke(old, 12, uint32_t{1});
  EXPECT_THAT(folders_in_loader_cache(MemorySource(old + cache)), ElementsAre("/opt/a", "/opt/b"));
}

TEST(LoaderCache, UnderstandsThisMachinesOwn) {
  const std::string cache = read_file("/etc/ld.so.cache");
  if (cache.empty()) GTEST_SKIP() << "this machine has no loader cache";
  EXPECT_THAT(folders_in_loader_cache(MemorySource(cache)),
              Contains(testing::Truly(
                  [](const fs::path& folder) { return fs::exists(folder / "libc.so.6"); })));
}

TEST(LoaderCache, KeepsItsPropertiesUnderSeededDamage) {
  const std::string cache = cache_with({{0x303, "/opt/a/libx.so"}, {0x303, "/opt/b/liby.so"}});
  std::mt19937 random(2);
  for (int round = 0; round < 20000; ++round)
    ASSERT_EQ(broken_by_loader_cache(mutated(cache, random)), "") << round;
}

}  // namespace
}  // namespace cublas_lazy::test
