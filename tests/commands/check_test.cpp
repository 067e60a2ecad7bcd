// cublas-lazy check.
#include "tests/commands/command_node.hpp"
#include "tests/support/sample_dll.hpp"
#include "tests/support/this_build.hpp"

namespace cublas_lazy::test {
namespace {

class Checking : public CommandNode {
 protected:
  json check(const fs::path& program, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"check", "--json", program});
    const Outcome outcome = tool(options);
    json answer = json::parse(outcome.out);
    EXPECT_EQ(outcome.exit_code, answer["runs"] == true ? 0 : 1);
    return answer;
  }

  static std::string standing(const json& answer, const std::string& name) {
    for (const json& use : answer["uses"]) {
      for (const json& function : use["functions"]) {
        if (function["name"] == name) return function["standing"];
      }
    }
    return "not listed";
  }
};

TEST_F(Checking, EachImportIsNativeBridgedOrUnavailable) {
  search({fake_kit("10.2")});
  set_driver(13000, "7.5");
  const json old = check(built("unmodified_with_lt"));
  EXPECT_THAT(libraries_loaded(), IsEmpty()) << "nothing may run";
  EXPECT_EQ(standing(old, "cublasGetProperty"), "native");
  EXPECT_EQ(standing(old, "cublasGetStatusString"), "bridged");
  EXPECT_EQ(standing(old, "cublasSgemm_v2"), "not listed");

  search({scratch / "driver"});
  SampleDll program;
  program.needed = "cublas64_12.dll";
  program.imports = {"cublasSgemm_v2", "cublasUint8gemmBias"};
  const json bare = check(write_file(scratch / "program.dll", program.bytes()));
  EXPECT_EQ(bare["uses"][0]["served_by"], "the builtin backend");
  EXPECT_EQ(standing(bare, "cublasUint8gemmBias"), "unavailable");
  EXPECT_EQ(bare["obstacle"], "cublasUint8gemmBias is unavailable");
}

TEST_F(Checking, TheAnswerComesFirstAndSaysWhetherRunIsNeeded) {
  EXPECT_THAT(lines_of(tool({"check", built("unmodified")}).out).at(0),
              AllOf(StartsWith("Yes: "), HasSubstr("under cublas-lazy run")));
  search({fake_kit(own_kit)});
  environment["LD_LIBRARY_PATH"] += ":" + fake_kit(own_kit).string();
  EXPECT_THAT(lines_of(tool({"check", built("unmodified")}).out).at(0), HasSubstr("as it is"));
  set_driver(13000, "");
  EXPECT_THAT(tool({"check", built("unmodified")}).out, StartsWith("No: "));
  EXPECT_THAT(tool({"check", "true"}).out, StartsWith("Nothing to serve: "));
}

TEST_F(Checking, TheArchivesNoteSurvivesStrip) {
  const fs::path program = copy_to(built("example_sgemm"), scratch / "stripped");
  ASSERT_EQ(run("/usr/bin/env", {"strip", "--strip-all", program}).exit_code, 0);
  search({scratch / "driver"});
  const json answer = check(program);
  const json& use = answer["uses"].at(0);
  EXPECT_EQ(use["name"], "cublas_lazy " CUBLAS_LAZY_VERSION_STRING);
  EXPECT_EQ(use["major"], headers_major);
  EXPECT_EQ(use["functions_are_known"], false);
  EXPECT_EQ(standing(answer, "cublasUint8gemmBias"), "unavailable");
  EXPECT_EQ(standing(answer, "cublasSgemm_v2"), "not listed");
  EXPECT_THAT(tool({"check", program}).out, HasSubstr("cannot tell which are used"));
}

TEST_F(Checking, CopiesThatCannotShareTheirStateAreNamed) {
  environment["LD_LIBRARY_PATH"] += ":" + (build_folder() / "lib").string();
  const fs::path program = copy_to(built("two_copies"), scratch / "program");
  EXPECT_THAT(check(program)["warnings"].dump(), Not(HasSubstr("cannot share")));
  pose_as_version(program, "9.9.9");
  EXPECT_THAT(check(program)["warnings"].dump(),
              AllOf(HasSubstr("holds cublas_lazy 9.9.9"), HasSubstr("cannot share")));
}

TEST_F(Checking, OurSharedLibraryShowsItsFunctions) {
  const json answer = check(built("probe_shared"));
  EXPECT_EQ(answer["uses"].at(0)["via"], "shared_library");
  EXPECT_EQ(standing(answer, "cublasSgemm_v2"), "native");
}

TEST_F(Checking, ALibraryThatIsLoadedByNameIsNoticed) {
  const json use = check(built("loads_by_name"))["uses"].at(0);
  EXPECT_EQ(use["name"], own_cublas);
  EXPECT_EQ(use["via"], "named_in_code");
}

TEST_F(Checking, DependenciesAreFollowedAndLeftoversNamed) {
  const json answer = check(built("with_leftovers"));
  EXPECT_EQ(answer["not_covered"], json({"cuDNN (libcudnn.so.9)"}));
  EXPECT_THAT(answer["warnings"].dump(), HasSubstr("a leftover -lcudart ties"));
  const json moved = check(copy_to(built("with_leftovers"), scratch / "moved/program"));
  EXPECT_EQ(moved["obstacle"], "libuses_cudnn.so cannot be found");
}

TEST_F(Checking, ASavedReportGivesTheAnswerOfItsNode) {
  for (const char* kit : {"10.2", "11.2", "12.4", "13.0", "14.0"}) {
    search({fake_kit(kit)});
    set_driver(13000, "7.5");
    const json here = check(built("probe_shared"));
    const fs::path report = write_file(scratch / "report", report_of("gpu07"));
    set_driver(13000, "");
    const json there = check(built("probe_shared"), {"--report", report});
    EXPECT_EQ(there["host"], "gpu07");
    EXPECT_EQ(there["uses"], here["uses"]) << kit;
  }
}

TEST_F(Checking, OneOfSeveralReportsMustBeNamed) {
  const fs::path reports = write_file(scratch / "reports", report_of("a") + report_of("b"));
  EXPECT_THAT(tool({"check", built("unmodified"), "--report", reports}).err, HasSubstr("--host"));
  EXPECT_EQ(check(built("unmodified"), {"--report", reports, "--host", "b"})["host"], "b");
}

TEST_F(Checking, WhatIsNoProgramIsRefusedWithTheCause) {
  const std::pair<fs::path, const char*> cases[] = {
      {scratch / "absent", "cannot be read"},
      {write_file(scratch / "script", "#!/bin/sh\n"), "it is a script"},
      {write_file(scratch / "text", "words"), "neither an ELF nor a PE"},
      {write_file(scratch / "cut", read_file(built("unmodified")).substr(0, 200)), "truncated"}};
  for (const auto& [file, cause] : cases) {
    const Outcome outcome = tool({"check", file});
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace cublas_lazy::test
