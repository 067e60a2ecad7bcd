#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "loader/base/text.hpp"
#include "src/backends/gpu/gemm/fusion.hpp"
#include "src/backends/gpu/launch/edit_ptx.hpp"
#include "src/backends/gpu/launch/kernel_images.hpp"
#include "src/backends/gpu/launch/recency.hpp"
#include "src/backends/gpu/launch/xz.hpp"
#include "tests/support/this_build.hpp"

namespace cublas_lazy::builtin {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::StartsWith;

const fs::path generated = fs::path(test::source_folder) / "src/backends/gpu/generated";

std::string text_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

TEST(EmbeddedKernels, AreTheGeneratedFiles) {
  size_t files = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(generated)) {
    if (file.extension() != ".ptx") continue;
    EXPECT_TRUE(embedded_ptx(file.stem().string()) == text_of(file)) << file;
    ++files;
  }
  EXPECT_GT(files, all_gemm_kernels().size());
}

TEST(EmbeddedKernels, EveryPlainGemmOfRealFloatsHasMachineCodeForHopper) {
  for (const Precision precision :
       {Precision::f32, Precision::f64, Precision::f16, Precision::bf16, Precision::tf32}) {
    for (const GemmKernel* kernel : kernels_on(Tier::hopper, precision)) {
      for (const Specialisation how : plain_specialisations_of(*kernel)) {
        const std::string name = specialised_name(kernel->name, how);
        const std::string cubin = embedded_cubin(name).value_or("");
        EXPECT_EQ(cubin.substr(0, 4), "\177ELF") << name;
        EXPECT_NE(cubin.find(concat("cublas_lazy_", kernel->name) + '\0'), std::string::npos)
            << name;
      }
    }
  }
  EXPECT_EQ(embedded_cubin("portable_gemm_f16_32x32x64"), std::nullopt);
}

TEST(EmbeddedKernels, EachHasAMeasuredSpeed) {
  const std::string speeds = text_of(generated / "../gemm/generated/gemm_speeds.inc");
  for (const GemmKernel& kernel : all_gemm_kernels()) {
    EXPECT_NE(speeds.find('"' + std::string(kernel.speed.name) + '"'), std::string::npos)
        << "run gemm_tuner and tools/fit-speeds for " << kernel.name;
  }
}

TEST(EmbeddedKernels, OneOfALowerTierCanBeMadeToWaitBeforeItTouchesMemory) {
  int changed = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(generated)) {
    if (file.extension() != ".ptx" || starts_with(file.stem().string(), "hopper")) continue;
    SCOPED_TRACE(file.string());
    const std::string before = text_of(file);
    const std::string after = for_dependent_launch(before);
    EXPECT_THAT(after, StartsWith(".version 8.0\n.target sm_90\n.address_size 64\n"));
    const size_t wait = after.find("\ngriddepcontrol.wait;\ngriddepcontrol.launch_dependents;\n");
    EXPECT_LT(wait, std::min(after.find("ld.global"), after.find("st.global")));
    // A second kernel would not wait, and the driver may move a read of constant data above the
    // wait.
    EXPECT_EQ(before.find(".entry"), before.rfind(".entry"));
    EXPECT_EQ(before.find("ld.global.nc"), std::string::npos);
    ++changed;
  }
  EXPECT_GT(changed, 0);
  EXPECT_ANY_THROW(for_dependent_launch("no kernel"));
}

TEST(Recency, EachClassOfNamesIsCountedByItself) {
  EXPECT_EQ(with_numbered_names("add %r#,%r#,%r#1; ld %rd#,[%r#1+8]; Label#: bra Label#0;"),
            "add %r0,%r1,%r0; ld %rd0,[%r1+8]; Label0: bra Label0;");
  EXPECT_EQ(with_numbered_names("mov %r#,%rd#0;"), std::nullopt);
}

// Both are liblzma's, up to the end of their data. The second has other properties than the
// kernels.
const std::string headers =
    "\xfd\x37\x7a\x58\x5a\x00\x00\x00\xff\x12\xd9\x41"
    "\x02\x00\x21\x01\x16\x00\x00\x00\x74\x2f\xe5\xa3"s;
const std::string stored = headers + "\x01\x00\x02\x61\x62\x63\x00"s;
const std::string coded =
    headers +
    "\xe0\x00\x3c\x00\x20\x13\x00\x37\x9c\x65\xd4\x74\x4b\x10\x65\xdc\x07\xce\x78\x62\x6c\x43"
    "\xcd\x78\x9e\xea\xef\x20\x61\xe4\x55\xdb\xb7\x4b\xb6\x23\xf5\xf0\x00\x00"s;

TEST(Xz, ReadsStoredAndCodedChunks) {
  EXPECT_EQ(unpack_xz(stored), "abc");
  EXPECT_EQ(unpack_xz(coded), "one row, one column; one column, one row; one row, one column");
}

TEST(Xz, StopsWhereItIsAskedTo) {
  for (const std::string& file : {stored, coded}) {
    const std::string whole = unpack_xz(file).value_or("");
    for (size_t length = 0; length <= whole.size() + 1; ++length)
      EXPECT_EQ(unpack_xz(file, length), whole.substr(0, length));
  }
}

TEST(Xz, RefusesAFileThatIsCutShort) {
  for (const std::string& file : {stored, coded}) {
    for (size_t length = 0; length < file.size(); ++length)
      EXPECT_EQ(unpack_xz(file.substr(0, length)), std::nullopt) << length;
  }
}

TEST(Xz, RefusesMostDamagedData) {
  std::mt19937 random(7);
  int refused = 0;
  for (int round = 0; round < 10'000; ++round) {
    std::string file = coded;
    for (int byte = 0; byte < 4; ++byte)
      file[headers.size() + random() % (file.size() - headers.size())] =
          static_cast<char>(random());
    refused += unpack_xz(file) ? 0 : 1;
  }
  EXPECT_GT(refused, 9'000);
}

}  // namespace
}  // namespace cublas_lazy::builtin
