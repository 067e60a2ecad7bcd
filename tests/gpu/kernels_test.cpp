// Programs with kernels of their own, on a real GPU and on NVIDIA's real releases.
#include <gmock/gmock.h>

#include "tests/support/command.hpp"
#include "tests/support/machine.hpp"

namespace cublas_lazy::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::SizeIs;

class OnKit : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    SKIP_IF_MACHINE(lacks_gpu());
    if (!fs::exists(built("whole_program"))) GTEST_SKIP() << "no nvcc matches these headers";
    environment["CUBLAS_LAZY_PATH"] = fs::path(CUBLAS_LAZY_TEST_KITS) / GetParam();
    const bool wants_builtin = GetParam() == std::string("no_toolkit");
    environment["CUBLAS_LAZY_BACKEND"] = wants_builtin ? "vendor,builtin" : "vendor";
    if (!wants_builtin) {
      SKIP_IF_MACHINE(cannot_run(GetParam()));
      if (!fs::exists(environment["CUBLAS_LAZY_PATH"])) GTEST_SKIP() << "the kit is not fetched";
    }
    const Outcome outcome = run("probe", {"malloc"});
    ASSERT_EQ(outcome["malloc"], "0") << outcome.err;
  }

  Outcome run(const char* program, const std::vector<std::string>& arguments) {
    Outcome outcome = Command{built(program), arguments, environment}.run();
    EXPECT_EQ(outcome.exit_code, 0) << program << outcome.err;
    return outcome;
  }

  void expect_ok(const char* program, const std::vector<std::string>& steps) {
    const Outcome outcome = run(program, steps);
    EXPECT_THAT(outcome.values(), AllOf(SizeIs(steps.size()), Each("ok")))
        << program << outcome.err;
  }

  Environment environment = inherited_environment();
};

using OwnKernels = OnKit;

TEST_P(OwnKernels, LaunchAndReachTheirVariables) {
  for (const char* program : {"whole_program", "whole_program_shared", "whole_program_separate"}) {
    if (!fs::exists(built(program))) continue;
    expect_ok(program, {"managed", "kernel", "variables", "properties", "launch_with_attributes"});
  }
  expect_ok("whole_program_per_thread", {"kernel", "per_thread"});
}

TEST_P(OwnKernels, APluginStartsAfreshEachTimeThatItIsLoaded) {
  for (const std::string plugin : {built("kernel_plugin.so"), built("kernel_plugin_shared.so")}) {
    const Outcome outcome =
        run("probe_shared", {"count:" + plugin, "unload:" + plugin, "count:" + plugin, "malloc"});
    EXPECT_THAT(outcome.values(), ElementsAre("41", "0", "41", "0")) << plugin << outcome.err;
  }
}

INSTANTIATE_TEST_SUITE_P(Runtimes, OwnKernels,
                         testing::Values("10.1", "10.2", "11.2", "11.8", "12.4", "12.9", "13.0",
                                         "13.5", "no_toolkit"));

class WholeProgram : public OnKit {};

TEST_P(WholeProgram, PassesOnThisKit) {
  environment["CUBLAS_LAZY_BACKEND"] = "vendor,cpu";
  ASSERT_EQ(run("probe", {"backend"})["backend"], "1 1");
  for (const char* program : {"whole_program", "whole_program_per_thread"}) {
    expect_ok(program,
              {"wide_gemm", "grouped_gemm", "lt_with_bias", "properties", "graph", "kernel"});
  }
}

class DriverAlone : public OnKit {};

TEST_P(DriverAlone, TheExampleTheCommandAndAWholeProgramCompute) {
  run("example_sgemm", {});
  for (const char* type : {"f32", "f64", "f16", "bf16", "tf32", "int8", "c32", "c64"}) {
    EXPECT_THAT(
        run("cublas-lazy",
            {"gemm", "-m", "1000", "-n", "516", "-k", "2052", "--transa", "C", "--type", type})
            .out,
        AllOf(testing::HasSubstr("backend  builtin"), testing::HasSubstr("verified on the GPU")));
  }
  expect_ok("whole_program", {"wide_gemm", "grouped_gemm", "properties", "graph", "kernel"});
}

TEST_P(DriverAlone, ItsKernelsAlsoWorkOnNvidiasRuntimes) {
  for (const char* kit : {"10.1", "11.2", "12.4"}) {
    environment["CUBLAS_LAZY_PATH"] = fs::path(CUBLAS_LAZY_TEST_KITS) / kit;
    environment["CUBLAS_LAZY_VERSION"] = "9";
    expect_ok("whole_program", {"wide_gemm", "grouped_gemm", "graph", "kernel"});
  }
}

INSTANTIATE_TEST_SUITE_P(Builtin, DriverAlone, testing::Values("no_toolkit"));

INSTANTIATE_TEST_SUITE_P(Kits, WholeProgram, testing::Values("11.8", "13.0"));

}  // namespace
}  // namespace cublas_lazy::test
