// cublas-lazy run.
#include <csignal>

#include "tests/commands/command_node.hpp"

namespace cublas_lazy::test {
namespace {

class Running : public CommandNode {
 protected:
  Outcome under_run(const fs::path& program, std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), {"run", "--", program});
    return tool(arguments);
  }

  std::string library_path_for(const fs::path& program) {
    return json::parse(tool({"run", "--print-env", "--json", "--", program}).out)["library_path"]
        .dump();
  }

  void expect_cublas(const Outcome& outcome, const std::string& major) {
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_EQ(outcome["create"], "0") << outcome.err;
    EXPECT_EQ(outcome["cublas"], major);
  }
};

TEST_F(Running, ALinkedProgramGetsAnotherMajor) {
  const Outcome outcome = under_run(built("unmodified_with_lt"));
  expect_cublas(outcome, other_major);
  EXPECT_EQ(outcome["lt"], other_major);
  EXPECT_EQ(outcome["runtime"], other_major);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(libraries_loaded(), SizeIs(3));
}

TEST_F(Running, AProgramThatLoadsCublasItselfGetsAnotherMajor) {
  expect_cublas(under_run(built("loads_by_name")), other_major);
}

TEST_F(Running, AFittingRealLibraryIsUsedAsItIs) {
  search({fake_kit(own_kit), fake_kit(other_kit)});
  environment["LD_LIBRARY_PATH"] += ":" + fake_kit(own_kit).string();
  EXPECT_THAT(library_path_for(built("unmodified")),
              Not(testing::ContainsRegex("stand-ins|so." + own_major)));
  expect_cublas(under_run(built("unmodified")), own_major);
}

TEST_F(Running, AFittingLibraryThatTheLoaderWouldMissIsLedTo) {
  search({fake_kit(own_kit)});
  EXPECT_THAT(library_path_for(built("unmodified")),
              AllOf(HasSubstr(scratch / "home/.cache"), Not(HasSubstr("stand-ins"))));
  expect_cublas(under_run(built("unmodified_with_lt")), own_major);
  environment.erase("HOME");
  EXPECT_THAT(library_path_for(built("unmodified")), HasSubstr(fake_kit(own_kit)));
  expect_cublas(under_run(built("unmodified_with_lt")), own_major);
}

TEST_F(Running, ARealCublasBehindAStandInKeepsItsLt) {
  // Only a stand-in can act on this, and the real library behind it has the stand-ins' major.
  environment["CUBLAS_LAZY_DISABLE"] = "cublasGetStatusString";
  search({fake_kit(own_kit), fake_kit(other_kit)});
  EXPECT_THAT(library_path_for(built("unmodified")), HasSubstr(stand_ins / "cublasLt"));
  expect_cublas(under_run(built("unmodified")), own_major);
  EXPECT_THAT(traced("cublasGetStatusString"), IsEmpty());
  EXPECT_THAT(traced("cublasLtGetProperty"),
              AllOf(Not(IsEmpty()), Each(StartsWith(fake_kit(own_kit)))));

  // Here the stand-in has taken the name before anything is chosen.
  expect_cublas(under_run(built("unmodified_with_lt")), own_major);
  EXPECT_THAT(traced("cublasCreate_v2"), ElementsAre(StartsWith(fake_kit(own_kit))));
}

TEST_F(Running, ARunPathToALibraryThatDoesNotFitIsOverridden) {
  environment["ASAN_OPTIONS"] = "verify_asan_link_order=0:intercept_tls_get_addr=0";
  environment["CUBLAS_LAZY_VERSION"] = other_major;
  expect_cublas(run(built("unmodified_with_rpath")), own_major);
  const Outcome outcome = under_run(built("unmodified_with_rpath"));
  expect_cublas(outcome, other_major);
  EXPECT_THAT(traced("cublasCreate_v2"), ElementsAre(StartsWith(fake_kit(other_kit))));
}

TEST_F(Running, WithTheDriverAloneTheBuiltinBackendServes) {
  search({scratch / "driver"});
  const Outcome outcome = under_run(built("unmodified"));
  EXPECT_EQ(outcome["create"], "0") << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("builtin"));
  EXPECT_THAT(libraries_loaded(), IsEmpty());
}

TEST_F(Running, TheCpuServesOnlyAProgramWhoseRuntimeIsOurs) {
  environment["CUBLAS_LAZY_BACKEND"] = "cpu";
  EXPECT_THAT(under_run(built("unmodified_sgemm")).out,
              HasSubstr(": 0 of 6144 elements are wrong"));
  const Outcome outcome = under_run(built("loads_by_name"));
  EXPECT_EQ(outcome["create"], "1");
  EXPECT_THAT(outcome.err, HasSubstr("runtime"));
}

TEST_F(Running, ArgumentsSignalsAndTheExitStatusPassThrough) {
  const Outcome echoed = under_run(
      "sh", {"-c", "printf '[%s]' \"$@\"; exit 42", "sh", "--json", "--", "", "a b", "-h"});
  EXPECT_EQ(echoed.out, "[--json][--][][a b][-h]");
  EXPECT_EQ(echoed.exit_code, 42);
  EXPECT_EQ(under_run("sh", {"-c", "kill -TERM $$"}).exit_code, 128 + SIGTERM);
  EXPECT_EQ(tool({"run", "echo", "--help", "me"}).out, "--help me\n");

  // The program has the command's process, so it gets every signal that is sent there.
  const Outcome ids =
      run("/bin/sh", {"-c", "echo $$; exec \"$0\" run sh -c 'echo $$'", built("cublas-lazy")});
  const std::vector<std::string> lines = lines_of(ids.out);
  EXPECT_THAT(lines, AllOf(SizeIs(2), Each(lines.at(0))));
}

TEST_F(Running, WhatCannotStartGetsTheCodesOfAShell) {
  EXPECT_EQ(under_run("no-such-program").exit_code, 127);
  const Outcome outcome = under_run(write_file(scratch / "text", "words"));
  EXPECT_EQ(outcome.exit_code, 126);
  EXPECT_THAT(outcome.err, HasSubstr("Permission denied"));
  EXPECT_EQ(tool({"run"}).exit_code, 2);
  environment["CUBLAS_LAZY_BACKEND"] = "tpu";
  EXPECT_THAT(under_run("true").err, HasSubstr("CUBLAS_LAZY_BACKEND"));
}

TEST_F(Running, ThePrintedSettingsServeAJobScript) {
  const fs::path odd = scratch / "it's $a \"folder\"";
  fs::copy(stand_ins.parent_path(), odd, fs::copy_options::recursive);
  expect_cublas(
      run("/bin/sh", {"-c", R"sh(eval "$("$0" run --print-env --stand-ins "$1")" && exec "$2")sh",
                      built("cublas-lazy"), odd, built("unmodified")}),
      other_major);
  EXPECT_THAT(
      tool({"run", "--print-env", "--shell", "tcl", "--stand-ins", odd}).out,
      AllOf(StartsWith("prepend-path LD_LIBRARY_PATH \""), HasSubstr(R"(it's \$a \"folder\")")));
  EXPECT_THAT(tool({"run", "--print-env", "--shell", "lua"}).out,
              StartsWith("prepend_path(\"LD_LIBRARY_PATH\", \""));
}

TEST_F(Running, AMissingStandInIsNamed) {
  const Outcome outcome = tool({"run", "--stand-ins", scratch / "driver", built("unmodified")});
  EXPECT_THAT(outcome.err, HasSubstr("no " + own_cublas + " fits"));
}

TEST_F(Running, AProgramLinkedWithUsPassesOverTheStandIns) {
  environment["LD_LIBRARY_PATH"] += ":" + fake_kit(other_kit).string();
  environment.erase("CUBLAS_LAZY_PATH");
  environment["CUBLAS_LAZY_VERSION"] = other_major;
  const Outcome outcome = under_run(built("probe"), {"create", "path:0"});
  EXPECT_EQ(outcome["create"], "0") << outcome.err;
  EXPECT_THAT(outcome["path"], Not(HasSubstr("stand-ins")));
}

}  // namespace
}  // namespace cublas_lazy::test
