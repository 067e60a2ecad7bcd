// Where DLLs are found.
#include "loader/base/path.hpp"
#include "loader/os/os.hpp"
#include "loader/os/windows/win32.hpp"
#include "tests/windows/machine.hpp"

namespace cublas_lazy::test {
namespace {

struct Layout {
  const char* name;
  const char* variable;
  const char* root;
  const char* cublas_folder;
  const char* runtime_folder = cublas_folder;
};

void PrintTo(const Layout& layout, std::ostream* out) { *out << layout.name; }

class Layouts : public Machine, public testing::WithParamInterface<Layout> {};

TEST_P(Layouts, AreFoundThroughTheirVariable) {
  const Layout& layout = GetParam();
  const std::string cublas = install("12.4", layout.cublas_folder, "cublas");
  const std::string runtime = install("12.4", layout.runtime_folder, "cudart");
  std::string& value = environment[layout.variable];
  value += (value.empty() ? "" : ";") + at(layout.root);
  const Outcome outcome = probe({"create", "malloc", "path:0", "path:2"});
  EXPECT_THAT(outcome.values(),
              ElementsAre("0", "0", cublas + "\\cublas64_12.dll", runtime + "\\cudart64_12.dll"));
  EXPECT_EQ(outcome.err, "");
}

INSTANTIATE_TEST_SUITE_P(
    All, Layouts,
    testing::Values(Layout{"Bin", "CUDA_PATH", "cuda", "cuda/bin"},
                    Layout{"BinX64", "CUDA_PATH", "cuda", "cuda/bin/x64"},
                    Layout{"Versioned", "CUDA_PATH_V12_4", "cuda", "cuda/bin"},
                    Layout{"AnyLetterCase", "cuda_path_v12_4", "cuda", "cuda/BIN/X64"},
                    Layout{"Chinese", "CUDA_PATH", "工具 包/cuda", "工具 包/cuda/bin/x64"},
                    Layout{"ChineseInOurPath", "CUBLAS_LAZY_PATH", "工具 包", "工具 包/bin"},
                    Layout{"ProgramFiles", "ProgramFiles", "p",
                           "p/NVIDIA GPU Computing Toolkit/CUDA/v12.4/bin"},
                    Layout{"Path", "PATH", "somewhere", "somewhere"},
                    Layout{"Conda", "CONDA_PREFIX", "e", "e/Library/bin"},
                    Layout{"CondaX64", "CONDA_PREFIX", "e", "e/Library/bin/x64"},
                    Layout{"Wheels", "VIRTUAL_ENV", "e", "e/Lib/site-packages/nvidia/cublas/bin",
                           "e/Lib/site-packages/nvidia/cuda_runtime/bin"},
                    Layout{"WheelsFrom13", "VIRTUAL_ENV", "e",
                           "e/Lib/site-packages/nvidia/cu13/bin/x86_64"},
                    Layout{"Torch", "VIRTUAL_ENV", "e", "e/Lib/site-packages/torch/lib"},
                    Layout{"UserWheels", "APPDATA", "r",
                           "r/Python/Python312/site-packages/nvidia/cu13/bin/x86_64"}));

using Finding = Machine;

TEST_F(Finding, TheNewestThatTheDriverRunsAmongSeveralToolkits) {
  environment["CUDA_PATH"] = environment["CUDA_PATH_V13_0"] = install("13.0", "v13.0/bin/x64");
  environment["CUDA_PATH_V11_8"] = install("11.8", "v11.8/bin");
  environment["CUDA_PATH_V10_2"] = install("10.2", "v10.2/bin");
  environment["CUBLAS_LAZY_LOG"] = "info";
  set_driver(12020, "7.5");
  const Outcome outcome = probe({"create", "version"});
  EXPECT_EQ(outcome["version"], "11.11.3");
  EXPECT_THAT(outcome.err, HasSubstr("skipped cuBLAS 13.1.0"));
  EXPECT_THAT(libraries_loaded(), ElementsAre("cublasLt64_11.dll", "cublas64_11.dll"));
  set_driver(10020, "7.5");
  EXPECT_THAT(probe({"version", "runtime_version"}).values(), ElementsAre("10.2.2", "0 10020"));
}

TEST_F(Finding, DllsBesideTheProgramAlsoThroughOurDll) {
  const std::string folder = install("12.4", "应用");
  environment["PATH"] += ";" + built("probe").parent_path().string();
  for (const char* name : {"probe.exe", "probe_shared.exe"}) {
    EXPECT_EQ(folder_chosen(copy_to(built(name), fs::u8path(folder) / name)), folder) << name;
  }
}

TEST_F(Finding, NeverTheWorkingDirectory) {
  working_folder = install("12.4", "downloads");
  install("12.4", "downloads/bin");
  environment["PATH"] += ";;.;bin;" + working_folder.root_name().string();
  environment["CUDA_PATH"] = ".";
  EXPECT_EQ(probe({"create"})["create"], "1");
  EXPECT_THAT(libraries_loaded(), IsEmpty());
}

TEST_F(Finding, APathIsReadAsPeopleTypeIt) {
  const std::string folder = install("12.4", "my cuda/bin");
  environment["USERPROFILE"] = scratch.path().string();
  for (const std::string& typed :
       {at("absent") + "; \"" + at("my cuda") + "\\\" ", fs::path(folder).generic_string(),
        std::string("~\\my cuda"), lower(folder) + "\\CUBLAS64_12.DLL", R"(\\?\)" + folder}) {
    environment["CUBLAS_LAZY_PATH"] = typed;
    EXPECT_THAT(probe({"create", "malloc"}).values(), ElementsAre("0", "0")) << typed;
  }
}

TEST_F(Finding, APathOfMoreThan260Characters) {
  std::string folder = scratch.path().string();
  for (int depth = 0; depth < 3; ++depth) {
    folder = join_path(folder, std::string(100, 'x'));
    ASSERT_TRUE(CreateDirectoryW(os::to_system_path(folder).c_str(), nullptr));
  }
  for (const char* name : {"cublas64_12.dll", "cublasLt64_12.dll"}) {
    ASSERT_EQ(os::replace_file(join_path(folder, name), read_file(fake_kit("12.4") / name)), "");
  }
  search({folder});
  EXPECT_THAT(probe({"create", "version"}).values(), ElementsAre("0", "12.4.5"));
}

TEST_F(Finding, APathThatLeadsBackToOurDllIsRefused) {
  for (const fs::path& file : fs::directory_iterator(built("probe").parent_path())) {
    if (starts_with(file.filename().string(), "cublas_lazy_shared"))
      copy_to(file, at("alias/cublas64_13.dll"));
  }
  search({at("alias")});
  EXPECT_THAT(probe({"create"}).err, HasSubstr("it is cublas_lazy itself"));
}

}  // namespace
}  // namespace cublas_lazy::test
