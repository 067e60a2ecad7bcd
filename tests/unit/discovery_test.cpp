// The search, on a made-up machine under a scratch root.
#include "loader/catalog/library_names.hpp"
#include "loader/discover/discover.hpp"
#include "loader/select/select.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class Discovery : public testing::Test {
 protected:
  Facts search(const std::vector<std::string>& path = {"default"}) {
    Facts facts;
    facts.caller.runtime_headers = {12, 4};
    facts.settings.path = path;
    discover({[&](const char* name) { return environment[name]; }, modules, false, root.path()},
             facts);
    return facts;
  }

  /// A libcublas and its Lt under bare sonames, as wheels have them.
  fs::path install_bare(const std::string& kit, const fs::path& folder) {
    for (const char* name : {"libcublas.so.12", "libcublasLt.so.12"})
      copy_to(fake_kit(kit) / name, folder / name);
    return folder;
  }

  Scratch root;
  Environment environment;
  std::vector<os::Module> modules;
};

struct Layout {
  const char* name;
  const char* entry;
  const char* cublas_folder;
  const char* runtime_folder;
};

void PrintTo(const Layout& layout, std::ostream* out) { *out << layout.name; }

class Layouts : public Discovery, public testing::WithParamInterface<Layout> {};

TEST_P(Layouts, GiveOneCompleteInstall) {
  const Layout& layout = GetParam();
  install_fake("12.4", root / layout.cublas_folder, "libcublas");
  install_fake("12.4", root / layout.runtime_folder, "libcudart");
  const Facts facts = layout.entry != nullptr ? search({root / layout.entry}) : search();
  ASSERT_THAT(facts.candidates, SizeIs(2));
  for (const Candidate& candidate : facts.candidates) {
    EXPECT_EQ(candidate.defect.reason, "");
    EXPECT_TRUE(candidate.component == Component::cublas || candidate.is_complete);
  }
}

constexpr const char* sdk_math =
    "opt/nvidia/hpc_sdk/Linux_x86_64/24.5/math_libs/12.4/targets/x86_64-linux/lib";
constexpr const char* sdk_cuda = "opt/nvidia/hpc_sdk/Linux_x86_64/24.5/cuda/12.4/lib64";
constexpr const char* wheel_cublas = "e/lib/python3.9/site-packages/nvidia/cublas/lib";
constexpr const char* torch_folder = "e/lib/python3.9/site-packages/torch/lib";
constexpr const char* wheel_runtime = "e/lib/python3.9/site-packages/nvidia/cuda_runtime/lib";

INSTANTIATE_TEST_SUITE_P(
    All, Layouts,
    testing::Values(
        Layout{"Folder", "x", "x", "x"}, Layout{"Lib", "x", "x/lib", "x/lib"},
        Layout{"Sbsa", "x", "x/targets/sbsa-linux/lib", "x/targets/sbsa-linux/lib"},
        Layout{"Jetson", "x", "x/targets/aarch64-linux/lib", "x/targets/aarch64-linux/lib"},
        Layout{"Environment", "e", wheel_cublas, wheel_runtime},
        Layout{"SitePackages", "e/lib/python3.9/site-packages", wheel_cublas, wheel_runtime},
        Layout{"OneWheel", wheel_cublas, wheel_cublas, wheel_runtime},
        Layout{"WheelsFrom13", "s", "s/nvidia/cu13/lib", "s/nvidia/cu13/lib"},
        Layout{"SdkRelease", "opt/nvidia/hpc_sdk/Linux_x86_64/24.5", sdk_math, sdk_cuda},
        Layout{"SdkPlatform", "opt/nvidia/hpc_sdk/Linux_x86_64", sdk_math, sdk_cuda},
        Layout{"SdkToolkit", "opt/nvidia/hpc_sdk/Linux_x86_64/24.5/cuda/12.4", sdk_math, sdk_cuda},
        Layout{"SdkToolkits", "opt/nvidia/hpc_sdk/Linux_x86_64/24.5/cuda", sdk_math, sdk_cuda},
        Layout{"Torch", "e", torch_folder, torch_folder},
        Layout{"SdkInItsUsualPlace", nullptr, sdk_math, sdk_cuda},
        Layout{"UsrLocal", nullptr, "usr/local/cuda-12.4/lib64", "usr/local/cuda-12.4/lib64"},
        Layout{"Opt", nullptr, "opt/cuda/lib64", "opt/cuda/lib64"},
        Layout{"System", nullptr, "usr/lib64", "usr/lib64"}));

TEST_F(Discovery, PlacesComeInTheirOrder) {
  for (const char* folder :
       {"usr/local/cuda/lib64", "ld", "home/lib64", "conda/lib", "app", "host"}) {
    install_fake("12.4", root / folder, "libcudart");
  }
  environment = {{"LD_LIBRARY_PATH", root / "ld"},
                 {"CUDA_HOME", root / "home"},
                 {"CONDA_PREFIX", root / "conda"}};
  modules = {{root / "app/program", "", {}, {}, true, true},
             {root / "host/libcudart.so.12", "libcudart.so.12", {}, {}}};
  std::vector<Origin> origins;
  for (const Candidate& candidate : search().candidates) origins.push_back(candidate.origin);
  EXPECT_THAT(origins, ElementsAre(Origin::loaded, Origin::shipped, Origin::environment,
                                   Origin::toolkit_variable, Origin::system, Origin::usual));
}

TEST_F(Discovery, AFrozenApplicationsPackagesAreShippedWithIt) {
  for (const char* folder : {"", "torch/lib", "nvidia/cublas/lib"})
    install_bare("12.4", root / "app/_internal" / folder);
  for (const char* module : {"app/program", "app/_internal/package/extension.so"}) {
    modules = {{root / module, "", {}, {}, false, true}};
    EXPECT_THAT(search().candidates,
                AllOf(SizeIs(3), Each(testing::Field(&Candidate::origin, Origin::shipped))))
        << module;
  }
}

TEST_F(Discovery, TheDriverIsSoughtWhereContainersAndNixMountIt) {
  const Process process{[](const char*) { return ""; }, {}, false, root.path()};
  for (const char* folder : {".singularity.d/libs", "run/opengl-driver/lib"})
    EXPECT_THAT(driver_folders(process), testing::Contains(root / folder));
}

TEST_F(Discovery, AnInstallReachedTwiceIsOneCandidate) {
  install_fake("12.4", root / "usr/local/cuda-12.4/lib64");
  fs::create_directory_symlink("cuda-12.4", root / "usr/local/cuda");
  environment["CUDA_HOME"] = root / "usr/local/cuda";
  EXPECT_THAT(search().candidates, SizeIs(2));
}

TEST_F(Discovery, ThePythonOnPathAndTheUsersOwnPackagesCount) {
  write_file(root / "python/bin/python3", "");
  install_bare("12.4", root / "python/lib/python3.11/site-packages/nvidia/cublas/lib");
  install_bare("12.9", root / "home/.local/lib/python3.11/site-packages/nvidia/cublas/lib");
  environment = {{"PATH", "relative:" + (root / "python/bin").string()}, {"HOME", root / "home"}};
  EXPECT_THAT(search().candidates, SizeIs(2));
}

TEST_F(Discovery, AnUnrelatedProductsLoneRuntimeLosesToACompleteInstall) {
  environment["LD_LIBRARY_PATH"] = install_fake("12.9", root / "opt/product/lib", "libcudart");
  const fs::path toolkit = install_fake("12.4", root / "usr/local/cuda/lib64");
  const Facts facts = search();
  const size_t chosen = select(facts).choice(Component::runtime).candidate.value();
  EXPECT_THAT(facts.candidates[chosen].path, StartsWith(toolkit));
}

TEST_F(Discovery, AJetsonPrefersItsOwnInstallToANewerWheel) {
  const fs::path jetpack =
      install_fake("12.4", root / "usr/local/cuda-12.4/targets/aarch64-linux/lib");
  const fs::path wheel =
      install_fake("12.9", root / "venv/lib/python3.10/site-packages/nvidia/cublas/lib");
  environment["VIRTUAL_ENV"] = root / "venv";
  const auto folders_chosen = [&](const std::vector<std::string>& path) {
    const Facts facts = search(path);
    std::vector<fs::path> folders;
    for (const Component component : components) {
      const size_t chosen = select(facts).choice(component).candidate.value();
      folders.push_back(fs::path(facts.candidates[chosen].path).parent_path());
    }
    return folders;
  };
  EXPECT_THAT(folders_chosen({"default"}), Each(wheel));

  for (const char* sign : {"etc/nv_tegra_release", "usr/lib/aarch64-linux-gnu/tegra"}) {
    write_file(root / sign, "");
    EXPECT_THAT(folders_chosen({"default"}), Each(jetpack)) << sign;
    EXPECT_THAT(folders_chosen({wheel, "default"}), Each(wheel)) << "the user decides";
    fs::remove(root / sign);
  }

  write_file(root / "etc/nv_tegra_release", "");
  modules = {{wheel / "libcublas.so.12", "libcublas.so.12", {}, {}}};
  EXPECT_THAT(folders_chosen({"default"}), Each(wheel)) << "handles must be able to cross";
}

TEST_F(Discovery, AJetsonsDriverFoldersAreSearched) {
  const Process process{[](const char*) { return std::string(); }, {}, false, root.path()};
  EXPECT_THAT(driver_folders(process),
              testing::IsSupersetOf({(root / "usr/lib/aarch64-linux-gnu/tegra").string(),
                                     (root / "usr/lib/aarch64-linux-gnu/nvidia").string()}));
}

TEST_F(Discovery, AVersionComesFromTheWheelOrElseTheExports) {
  const fs::path folder = install_bare("12.4", root / "site/nvidia/cublas/lib");
  const auto version_found = [&] { return to_string(search({folder}).candidates.at(0).version); };
  EXPECT_EQ(version_found(), "12.4.2");
  fs::create_directory(root / "site/nvidia_cublas_cu12-12.4.5.8.dist-info");
  fs::create_directory(root / "site/nvidia_cublas_cu11-11.11.3.6.dist-info");
  EXPECT_EQ(version_found(), "12.4.5");
  fs::create_directory(root / "site/nvidia_cublas_cu12-12.9.1.4.dist-info");
  EXPECT_EQ(version_found(), "12.4.2");
}

TEST_F(Discovery, OnlyLibraryNamesAreLookedAt) {
  for (const char* name : {"libcublas.so", "libcublas.so.12.4.5.8", "libcublas-1a2b3c4d.so.12"}) {
    EXPECT_TRUE(is_library_name(name, "libcublas")) << name;
  }
  for (const char* name : {"libcublasLt.so.12", "libcublas_static.a", "libcublas.so.12.bak",
                           "libcublas_lazy_shared.so"}) {
    EXPECT_FALSE(is_library_name(name, "libcublas")) << name;
  }
}

}  // namespace
}  // namespace cublas_lazy::test
