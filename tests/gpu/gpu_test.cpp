// What only a real GPU and driver can show.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/command.hpp"
#include "tests/support/machine.hpp"
#include "tests/support/this_build.hpp"

namespace cublas_lazy::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_IF_MACHINE(lacks_gpu());
    const json report = json::parse(run("cublas-lazy", {"doctor", "--json"}).out);
    ASSERT_EQ(report["backend"], "vendor") << report["cublas"]["reason"];
  }

  Outcome run(const std::string& program, const std::vector<std::string>& arguments) {
    return Command{built(program), arguments, environment}.run();
  }

  Environment environment = inherited_environment();
};

class GpuWithKit : public Gpu, public testing::WithParamInterface<const char*> {};

TEST_P(GpuWithKit, ResultsAreThoseOfDirectLinkingBitForBit) {
  SKIP_IF_MACHINE(cannot_run(GetParam()));
  const Outcome direct = run("digests", {GetParam()});
  if (direct.exit_code == 3) GTEST_SKIP() << "the kit is not fetched: " << direct["not_loaded"];
  ASSERT_EQ(direct.exit_code, 0) << direct.err;
  environment["CUBLAS_LAZY_PATH"] = direct["install"];

  const Outcome lazy = run("digests", {"lazy"});
  const std::vector<std::string> expected = direct.values();
  EXPECT_THAT(lazy.values(), ElementsAre(expected.at(0), expected.at(1), expected.at(2), ""))
      << lazy.err;
  const Outcome gemm = run("cublas-lazy", {"gemm", "--size", "4096"});
  EXPECT_THAT(gemm.out, AllOf(HasSubstr("verified on the GPU"), HasSubstr(direct["install"])));
}

TEST_P(GpuWithKit, AnUnmodifiedProgramComputesUnderRun) {
  environment["CUBLAS_LAZY_PATH"] = fs::path(CUBLAS_LAZY_TEST_KITS) / GetParam();
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  SKIP_IF_MACHINE(cannot_run(GetParam()));
  if (!fs::exists(environment["CUBLAS_LAZY_PATH"])) GTEST_SKIP() << "the kit is not fetched";
  const Outcome outcome = run("cublas-lazy", {"run", built("unmodified_sgemm")});
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("version " + std::string(GetParam(), 2)), HasSubstr(": 0 of")))
      << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Kits, GpuWithKit, testing::Values("11.8", "13.0"));

TEST_F(Gpu, TheCommandVerifiesEveryType) {
  for (const char* type : {"f32", "f64", "f16", "bf16", "tf32", "int8", "c32", "c64"}) {
    const Outcome outcome = run("cublas-lazy", {"gemm", "-m", "1000", "-n", "516", "-k", "2052",
                                                "--transa", "C", "--type", type});
    EXPECT_THAT(outcome.out, HasSubstr("verified on the GPU")) << type << outcome.err;
  }
}

TEST_F(Gpu, ARealCublasComputesTheSameThroughTheStandInForLt) {
  const std::string kit = headers_major == 11 ? "11.8" : "13.0";
  if (headers_major == 12) GTEST_SKIP() << "no program is linked with a kit of this major";
  SKIP_IF_MACHINE(cannot_run(kit));
  const Outcome direct = run("digests", {kit});
  ASSERT_EQ(direct.exit_code, 0) << direct.out << direct.err;
  const fs::path folder =
      build_folder() / "lib/cublas_lazy/stand-ins" / kit.substr(0, 2) / "cublasLt";
  environment["LD_LIBRARY_PATH"] = folder.string() + ":" + environment["LD_LIBRARY_PATH"];
  environment["LD_DEBUG"] = "libs";
  const Outcome outcome = run("digests", {kit});
  EXPECT_THAT(outcome.err, HasSubstr("calling init: " + folder.string()));
  EXPECT_EQ(outcome.out, direct.out);
}

TEST_F(Gpu, AnUnmodifiedProgramComputesOnTheBuiltinBackend) {
  environment["CUBLAS_LAZY_PATH"] = build_folder() / "bin";
  const Outcome outcome = run("cublas-lazy", {"run", built("unmodified_sgemm")});
  EXPECT_THAT(outcome.out, HasSubstr(": 0 of"));
  EXPECT_THAT(outcome.err, HasSubstr("builtin"));
}

TEST_F(Gpu, TheExampleAndTheLegacyApiCompute) {
  EXPECT_EQ(run("example_sgemm", {}).exit_code, 0);
  EXPECT_THAT(run("legacy", {}).values(), ElementsAre("0", "64 0", "0", "0", "0"));
}

TEST_F(Gpu, AChildComputesAfterItsParentAskedQuestions) {
  for (const char* program : {"probe", "probe_shared"}) {
    const Outcome outcome =
        run(program, {"version", "status_text:1", "lt_layout", "fork", "create", "malloc"});
    EXPECT_EQ(outcome["create"], "0") << outcome.err;
    EXPECT_EQ(outcome["malloc"], "0");
  }
  // The control: starting CUDA in the parent does break the child.
  const Outcome broken = run("probe", {"malloc", "fork", "create"});
  EXPECT_EQ(broken["create"], "1");
  EXPECT_THAT(broken.err, HasSubstr("forked after its parent started CUDA"));
}

TEST_F(Gpu, ManyThreadsMakeTheirFirstCallAtOnce) {
  environment["CUBLAS_LAZY_DISABLE"] = "cudaDeviceReset";
  const Outcome outcome = run("first_calls", {});
  EXPECT_EQ(outcome["failures"], "0") << outcome.err;
}

TEST_F(Gpu, HiddenGpusGiveNvidiasOwnError) {
  environment["CUDA_VISIBLE_DEVICES"] = "";
  const Outcome outcome = run("probe", {"malloc", "create"});
  EXPECT_THAT(outcome.values(), ElementsAre("100", "1"));
  EXPECT_THAT(lines_of(outcome.err), ElementsAre(HasSubstr("CUDA_VISIBLE_DEVICES")));
}

TEST_F(Gpu, AFullGpuIsNamedAsTheCause) {
  const Outcome outcome = run("probe", {"fill_gpu", "create"});
  EXPECT_EQ(outcome["fill_gpu"], "1");
  EXPECT_THAT(outcome["create"], testing::AnyOf("1", "3"));
  EXPECT_THAT(outcome.err, HasSubstr("memory is nearly full"));
}

}  // namespace
}  // namespace cublas_lazy::test
