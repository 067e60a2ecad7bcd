// The cublas-lazy command.
#include <nlohmann/json.hpp>

#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

using nlohmann::json;

class Tool : public Node {
 protected:
  void add_compiler_tool(const std::string& name, const std::string& script) {
    fs::permissions(write_file(scratch / "bin" / name, "#!/bin/sh\n" + script + "\n"),
                    fs::perms::owner_all);
    environment["PATH"] = scratch / "bin";
  }
};

TEST_F(Tool, HelpHasAnExampleAndWrongUsageExitsWith2) {
  for (const char* command :
       {"doctor", "gemm", "check", "run", "fleet", "config", "warm", "enable", "disable"}) {
    const Outcome help = tool({command, "--help"});
    EXPECT_EQ(help.exit_code, 0);
    EXPECT_THAT(help.out, HasSubstr("Example"));
  }
  const std::vector<std::string> wrong[] = {{},
                                            {"nurse"},
                                            {"config"},
                                            {"config", "--cmake", "--ldflags"},
                                            {"config", "--ldflags", "--cuda", "10"},
                                            {"enable"},
                                            {"doctor", "--jsn"},
                                            {"gemm", "-m", "-1"},
                                            {"gemm", "--type", "f8"},
                                            {"gemm", "--size", "3000000000"},
                                            {"gemm", "--transa", "X"},
                                            {"gemm", "--repeat", "0"}};
  for (const auto& arguments : wrong) {
    const Outcome outcome = tool(arguments);
    EXPECT_EQ(outcome.exit_code, 2) << testing::PrintToString(arguments);
    EXPECT_EQ(outcome.out, "");
    EXPECT_NE(outcome.err, "");
  }
}

TEST_F(Tool, DoctorGivesTheAnswerFirstAndThenEveryVerdict) {
  search({fake_kit("13.0"), fake_kit("11.2"), fake_kit("12.4")});
  set_driver(12020, "8.0");
  const Outcome outcome = tool({"doctor"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, StartsWith("Ready on the GPU: cuBLAS 11.4.1 (CUDA 11.2) in "));
  for (const char* text :
       {"Fake 80, capability 8.0", "needs driver 580 or newer, this node has 535",
        "usable    cuBLAS 12.4.5", "native ", "bridged ", " by adapter", " by fallback"}) {
    EXPECT_THAT(outcome.out, HasSubstr(text));
  }
  EXPECT_THAT(outcome.out, Not(HasSubstr("\x1b")));
  EXPECT_THAT(tool({"doctor", "--color", "always"}).out, StartsWith("\x1b[32mReady"));
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  EXPECT_THAT(tool({"doctor"}).out, HasSubstr("missing "));
  EXPECT_THAT(tool({"doctor", "--functions"}).out, HasSubstr("cublasZgemvStridedBatched"));
}

TEST_F(Tool, DoctorSaysWhatToInstallWhenNothingFits) {
  search({fake_kit("13.0")});
  set_driver(13000, "6.1");
  EXPECT_THAT(tool({"doctor"}).out, AllOf(StartsWith("Ready on the GPU: the builtin kernels"),
                                          HasSubstr("pip install nvidia-cublas-cu12")));
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  const Outcome outcome = tool({"doctor"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out,
              AllOf(StartsWith("Cannot compute: "), HasSubstr("pip install nvidia-cublas-cu12")));
}

TEST_F(Tool, DoctorAndAProgramGiveTheSameReport) {
  search({fake_kit("13.0"), fake_kit("11.8")});
  set_driver(12020, "8.0,7.0");
  json from_tool = json::parse(tool({"doctor", "--json"}).out);
  json from_program = json::parse(probe({"report"})["report"]);
  EXPECT_EQ(from_tool["format_version"], 1);
  EXPECT_EQ(from_tool["gpus"][1]["capability"], "7.0");
  EXPECT_EQ(from_tool["candidates"][0]["cause"], "driver_too_old");
  for (json* report : {&from_tool, &from_program}) {
    report->erase("pid");
    report->erase("writer");
    report->erase("tools");
  }
  EXPECT_EQ(from_tool, from_program);
}

TEST_F(Tool, DoctorNamesMismatchedCompilerTools) {
  search({fake_kit("12.4")});
  add_compiler_tool("nvcc", "echo 'Cuda compilation tools, release 12.4, V12.4.131'");
  add_compiler_tool("ptxas", "echo 'Cuda compilation tools, release 12.4, V12.4.131'");
  EXPECT_EQ(json::parse(tool({"doctor", "--json"}).out)["warnings"], json::array());
  add_compiler_tool("ptxas", "echo 'Cuda compilation tools, release 12.0, V12.0.76'");
  EXPECT_THAT(tool({"doctor"}).out,
              testing::ContainsRegex("ptxas 12.0 .* does not match nvcc 12.4"));
  fs::remove(scratch / "bin/nvcc");
  EXPECT_THAT(tool({"doctor"}).out,
              testing::ContainsRegex("ptxas 12.0 .* does not match CUDA runtime 12.4"));
  add_compiler_tool("ptxas", "exec /bin/sleep 100");
  EXPECT_THAT(tool({"doctor"}).out, HasSubstr("unknown version"));
}

TEST_F(Tool, OddFileNamesStayTextAndValidJson) {
  search({install_fake("12.4", scratch / "a\"b\\c\n\x1b[31m\xff")});
  EXPECT_THAT(tool({"doctor"}).out,
              AllOf(HasSubstr("a\"b\\c\\x0a\\x1b[31m\\xff"), Not(HasSubstr("\x1b"))));
  const json report = json::parse(tool({"doctor", "--json"}).out);
  EXPECT_THAT(report["cublas"]["path"].get<std::string>(),
              HasSubstr("a\"b\\c\n\x1b[31m\xef\xbf\xbd"));
}

TEST_F(Tool, GemmVerifiesEveryTypeAndTranspose) {
  environment["CUBLAS_LAZY_BACKEND"] = "cpu";
  for (const char* type : {"f32", "f64", "f16", "bf16", "tf32", "int8", "C32", "c64"}) {
    for (const char* operations : {"NN", "tn", "NC", "CT"}) {
      const Outcome outcome = tool({"gemm",
                                    "--json",
                                    "-m",
                                    "37",
                                    "-n",
                                    "21",
                                    "--size",
                                    "301",
                                    "--repeat",
                                    "1",
                                    "--type",
                                    type,
                                    "--transa",
                                    {operations[0]},
                                    "--transb",
                                    {operations[1]}});
      ASSERT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
      const json result = json::parse(outcome.out);
      EXPECT_EQ(result["verified"], true);
      EXPECT_EQ(result["k"], 301);
      EXPECT_GT(result["tflops"], 0);
    }
  }
  EXPECT_THAT(tool({"gemm", "-s", "1"}).out, HasSubstr("verified on the CPU"));
  EXPECT_EQ(tool({"gemm", "-s", "5", "-k", "0"}).exit_code, 0);
}

TEST_F(Tool, GemmCatchesALibraryThatComputesNothing) {
  search({fake_kit("12.4")});
  const Outcome outcome = tool({"gemm", "--size", "4", "--type", "f64", "--repeat", "1"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("WRONG"));
}

TEST_F(Tool, GemmSaysWhyItCannotCompute) {
  set_driver(13000, "");
  const Outcome outcome = tool({"gemm", "--json"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(json::parse(outcome.out)["failure"].get<std::string>(), HasSubstr("no GPU"));
  environment["CUBLAS_LAZY_BACKEND"] = "cpu";
  EXPECT_THAT(tool({"gemm", "--size", "2000000000"}).err, HasSubstr("too large"));
}

}  // namespace
}  // namespace cublas_lazy::test
