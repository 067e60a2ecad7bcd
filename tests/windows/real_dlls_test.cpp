// NVIDIA's DLLs from its wheels, under a fake driver: found, judged, loaded and asked.
#include "loader/discover/discover.hpp"
#include "tests/windows/machine.hpp"

namespace cublas_lazy::test {
namespace {

fs::path kit(const std::string& name) {
  return fs::path(CUBLAS_LAZY_TEST_KITS) / ("windows-" + name);
}

class RealDlls : public Machine {
 protected:
  void SetUp() override {
    if (!fs::exists(kit("11.8")))
      GTEST_SKIP() << "the DLLs are not fetched; tools/test --windows does that";
    add_nvml();
  }
};

struct Kit {
  std::string name;
  std::string cublas;
};

void PrintTo(const Kit& kit, std::ostream* out) { *out << kit.name; }

class EachRealDll : public RealDlls, public testing::WithParamInterface<Kit> {
 protected:
  EachRealDll() { search({kit(GetParam().name)}); }
};

TEST_P(EachRealDll, IsDatedWithoutLoadingIt) {
  Facts facts;
  facts.settings.path = {kit(GetParam().name).string()};
  discover(Process::current(), facts);
  ASSERT_THAT(facts.candidates, SizeIs(2));
  for (const Candidate& candidate : facts.candidates) {
    const bool is_runtime = candidate.component == Component::runtime;
    EXPECT_EQ(candidate.defect.reason, "");
    EXPECT_EQ(candidate.version_source, VersionSource::version_resource);
    EXPECT_EQ(to_string(candidate.version),
              is_runtime ? GetParam().name + ".0" : GetParam().cublas);
    EXPECT_GT(candidate.exports.count(), 300U);
    EXPECT_EQ(candidate.is_complete, is_runtime);
  }
}

TEST_P(EachRealDll, LoadsAndAnswers) {
  for (const char* program : {"probe", "probe_shared"}) {
    const Outcome outcome =
        probe({"version", "service:cublasSgemm", "status_text:7", "lt_layout"}, built(program));
    EXPECT_THAT(outcome.values(),
                ElementsAre(GetParam().cublas, "2", HasSubstr("INVALID_VALUE"), "0"));
    EXPECT_EQ(outcome.err, "");
  }
  const nlohmann::json report = doctor();
  EXPECT_EQ(report["cublas"]["version_source"], "library");
  EXPECT_EQ(report["runtime"]["opened"], true);
  EXPECT_EQ(report["runtime"]["version"], GetParam().name);
}

INSTANTIATE_TEST_SUITE_P(Wheels, EachRealDll,
                         testing::Values(Kit{"11.8", "11.11.3"}, Kit{"12.4", "12.4.5"},
                                         Kit{"13.0", "13.1.0"}));

TEST_F(RealDlls, TheDriverDecidesAmongThem) {
  search({kit("13.0"), kit("12.4"), kit("11.8")});
  set_driver(11070, "8.0");
  EXPECT_EQ(probe({"version"})["version"], "11.11.3");
}

TEST_F(RealDlls, OneThatLacksItsLtHasItNamed) {
  copy_to(kit("13.0") / "nvidia/cu13/bin/x86_64/cublas64_13.dll",
          fs::u8path(at("工具/bin/x64/cublas64_13.dll")));
  environment["CUDA_PATH"] = at("工具");
  EXPECT_THAT(probe({"create"}).err, HasSubstr("its cublasLt64_13.dll is not beside it"));
}

}  // namespace
}  // namespace cublas_lazy::test
