// The reader of Windows DLLs.
#include "loader/formats/library_file.hpp"
#include "tests/fuzz/properties.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/node.hpp"
#include "tests/support/sample_dll.hpp"

namespace cublas_lazy::test {
namespace {

LibraryFile read(std::string_view bytes) { return LibraryFile::read_pe(MemorySource(bytes)); }

TEST(DllReader, GivesNamesImportsAndVersion) {
  const LibraryFile file = read(SampleDll().bytes());
  EXPECT_EQ(file.defect, "");
  EXPECT_EQ(file.soname, "cublas64_12.dll");
  EXPECT_THAT(file.exports, ElementsAre("cublasCreate_v2", "cublasSgemm_v2"));
  EXPECT_THAT(file.needed, ElementsAre("cublasLt64_12.dll"));
  ASSERT_THAT(file.imports, SizeIs(1));
  EXPECT_EQ(file.imports[0].function, "cublasLtCreate");
  EXPECT_EQ(file.stated_version, "12.4.5");
}

TEST(DllReader, ADescriptionWithoutAVersionGivesNone) {
  SampleDll dll;
  dll.description = u"Some library 12.4.5";
  EXPECT_EQ(read(dll.bytes()).stated_version, "");
}

TEST(DllReader, RejectsEveryTruncation) {
  const std::string bytes = SampleDll().bytes();
  for (size_t length = 2; length < bytes.size(); ++length) {
    ASSERT_THAT(read({bytes.data(), length}).defect, HasSubstr("truncated")) << length;
  }
}

TEST(DllReader, NamesWhatIsWrong) {
  const std::tuple<size_t, uint16_t, const char*> cases[] = {
      {0, 0x457f, "it is not a DLL"},
      {SampleDll::machine_at, 0x14c, "it is built for 32-bit x86"},
      {SampleDll::machine_at, 0xaa64, "it is built for aarch64"},
      {SampleDll::flags_at, 0x22, "it is a program"},
      {SampleDll::magic_at, 0x10b, "damaged (optional header)"},
      {SampleDll::section_count_at, most_segments + 1, "oversized section table"},
      {SampleDll::tables_at, 0xf000, "misplaced export table"}};
  for (const auto& [offset, value, reason] : cases) {
    std::string bytes = SampleDll().bytes();
    poke(bytes, offset, value);
    EXPECT_THAT(read(bytes).defect, HasSubstr(reason));
  }
}

TEST(DllReader, StopsAtItsLimits) {
  SampleDll many_libraries;
  many_libraries.times_needed = most_dynamic_entries;
  EXPECT_EQ(read(many_libraries.bytes()).defect, "");
  ++many_libraries.times_needed;
  EXPECT_THAT(read(many_libraries.bytes()).defect, HasSubstr("oversized import table"));

  // A small file can name one table many times.
  SampleDll many_imports;
  many_imports.times_needed = 1000;
  many_imports.imports.assign(300, "f");
  EXPECT_THAT(read(many_imports.bytes()).defect, HasSubstr("oversized import table"));
  many_imports.imports.assign(20, std::string(longest_name, 'f'));
  EXPECT_THAT(read(many_imports.bytes()).defect, HasSubstr("oversized names"));

  SampleDll long_description;
  long_description.description.resize(largest_version_resource / 2, u'x');
  EXPECT_THAT(read(long_description.bytes()).defect, HasSubstr("oversized version resource"));
}

TEST(DllReader, KeepsItsPropertiesUnderSeededDamage) {
  const std::string bytes = SampleDll().bytes();
  std::mt19937 random(5);
  size_t rejected = 0;
  for (int round = 0; round < 20000; ++round) {
    const std::string damaged = mutated(bytes, random);
    ASSERT_EQ(broken_by_dll(damaged), "") << "round " << round;
    rejected += read(damaged).defect.empty() ? 0U : 1U;
  }
  EXPECT_GT(rejected, 1000U);
  EXPECT_LT(rejected, 19000U);
}

}  // namespace
}  // namespace cublas_lazy::test
