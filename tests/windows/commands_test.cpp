// The stand-ins, run, check and fleet, on Windows.
#include "tests/windows/machine.hpp"

namespace cublas_lazy::test {
namespace {

class Commands : public Machine {
 protected:
  Commands() { search({fake_kit("12.4")}); }
};

TEST_F(Commands, StandInsBesideAProgramLeadToAnotherMajor) {
  const fs::path program = copy_to(built("unmodified"), at("app/unmodified.exe"));
  EXPECT_NE(run(program).exit_code, 0);
  for (const fs::path& dll :
       fs::recursive_directory_iterator(build_folder() / "lib/cublas_lazy/stand-ins")) {
    if (dll.extension() == ".dll") copy_to(dll, program.parent_path() / dll.filename());
  }
  EXPECT_THAT(run(program).values(),
              ElementsAre("0", "12", "12", "12", "the resource allocation failed"));
  environment["CUBLAS_LAZY_BACKEND"] = "cpu";
  EXPECT_EQ(run(program)["create"], "0") << "its runtime is a stand-in too";
}

TEST_F(Commands, RunLeadsToAStandInOrToTheRealLibrary) {
  const std::string program = copy_to(built("unmodified"), at("app/unmodified.exe")).string();
  EXPECT_THAT(tool({"run", program}).values(),
              ElementsAre("0", "12", "12", "12", "the resource allocation failed"));
  search({fake_kit("12.4"), fake_kit("13.0")});
  EXPECT_THAT(tool({"run", program}).values(), ElementsAre("0", "13", "13", "13", testing::_));
  EXPECT_THAT(tool({"run", "--print-env", program}).out,
              AllOf(StartsWith("$env:PATH = '"), Not(HasSubstr("stand-ins\\13"))));
}

TEST_F(Commands, RunPassesOnArgumentsAndTheExitStatus) {
  const Outcome outcome =
      tool({"run", built("print_arguments").string(), "", "a b", R"(say \"hi\")", R"(C:\a b\\)"});
  EXPECT_THAT(outcome.values(), ElementsAre("[]", "[a b]", R"([say "hi"])", R"([C:\a b\])"));
  EXPECT_EQ(outcome.exit_code, 4);
  EXPECT_EQ(tool({"run", "no-such-program"}).exit_code, 127);
}

TEST_F(Commands, CheckReadsImportsAndTheArchivesNote) {
  search({fake_kit("11.2")});
  EXPECT_THAT(tool({"check", built("unmodified").string()}).out,
              AllOf(HasSubstr("with the DLLs that it needs beside it"),
                    HasSubstr("cublasGetStatusString")));
  EXPECT_THAT(tool({"check", built("example_sgemm").string()}).out,
              HasSubstr("for CUDA 13, inside example_sgemm.exe"));
}

TEST_F(Commands, FleetReadsAFileWithAnyName) {
  const fs::path file =
      write_file(scratch / fs::u8path("报告.json"), tool({"doctor", "--json"}).out);
  EXPECT_THAT(tool({"fleet", file.u8string()}).out, StartsWith("1 of 1 node can compute"));
}

}  // namespace
}  // namespace cublas_lazy::test
