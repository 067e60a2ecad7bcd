// cublas-lazy fleet.
#include "tests/commands/command_node.hpp"
#include "tests/support/this_build.hpp"
#include "tools/cli/fleet/cluster.hpp"

namespace cublas_lazy::test {
namespace {

class Fleet : public CommandNode {
 protected:
  Fleet() { search({fake_kit("13.0"), fake_kit("12.4"), fake_kit("11.8")}); }

  void add(const std::string& host, int driver, const std::string& gpus) {
    set_driver(driver, gpus);
    reports += report_of(host);
  }

  Outcome fleet(std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"fleet", write_file(scratch / "reports", reports)});
    return tool(options);
  }

  json summary(std::vector<std::string> options = {}) {
    options.emplace_back("--json");
    return json::parse(fleet(options).out);
  }

  std::string reports;
};

TEST_F(Fleet, LikeNodesShareARow) {
  for (const char* host : {"gpu01", "gpu02", "gpu03", "gpu02"}) add(host, 13000, "8.0,8.0");
  add("old1", 11070, "7.0");
  const Outcome outcome = fleet();
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out,
              AllOf(StartsWith("4 of 4 nodes can compute"),
                    testing::ContainsRegex(R"(2 x Fake 80 \(8.0\) +13.1.0 .*gpu\[01-03\])"),
                    HasSubstr("CUBLAS_LAZY_VERSION=11.11.3")));
  add("login", 13000, "");
  const json all = summary();
  EXPECT_EQ(fleet().exit_code, 1);
  EXPECT_EQ(all["reports"], 6);
  EXPECT_EQ(all["failing_nodes"], 1);
  EXPECT_EQ(all["groups"].size(), 3U);
  EXPECT_EQ(all["common_cublas"]["installed"], "11.11.3") << "a node without a GPU has no say";
}

TEST_F(Fleet, ACommonReleaseIsNamedEvenIfNotInstalled) {
  add("a", 12040, "8.0");
  search({fake_kit("13.0")});
  add("b", 13000, "9.0");
  EXPECT_EQ(summary()["common_cublas"], json({{"installed", nullptr}, {"installable", "12.9.2"}}));
  add("c", 10020, "7.0");
  EXPECT_THAT(fleet().out, HasSubstr("No release runs on all"));
}

TEST_F(Fleet, OnlyAPatchedReleaseIsRecommended) {
  search({fake_kit("13.0")});
  add("ampere", 13000, "8.0");
  EXPECT_EQ(summary()["common_cublas"]["installed"], "13.1.0");
  add("blackwell", 13000, "10.0");
  EXPECT_EQ(summary()["common_cublas"], json({{"installed", nullptr}, {"installable", "13.1.1"}}));
}

TEST_F(Fleet, ANodeWhoseCompilerIsOffRunsNothingOnTheBuiltinKernels) {
  search({scratch / "driver"});
  environment["CUDA_DISABLE_PTX_JIT"] = "1";
  add("a", 13000, "8.0");
  environment.erase("CUDA_DISABLE_PTX_JIT");
  EXPECT_THAT(fleet({"--program", built("probe")}).out,
              AllOf(StartsWith("0 of 1"), HasSubstr("CUDA_DISABLE_PTX_JIT")));
}

TEST_F(Fleet, OversizedWarningsAreRefusedByName) {
  json report = json::parse(report_of("a"));
  for (int node = 0; node < 40; ++node) {
    report["warnings"] = {std::string(900'000, 'x') + std::to_string(node)};
    reports += report.dump() + "\n";
  }
  const Outcome outcome = fleet();
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err,
              HasSubstr("its warnings, reasons and names that differ between nodes exceed 32 MiB"));
}

TEST_F(Fleet, ItSaysWhereAProgramRuns) {
  add("full", 13000, "8.0");
  search({scratch / "driver"});
  add("bare", 13000, "8.0");
  const auto hosts_that_run = [&](const char* program) {
    std::vector<std::string> hosts;
    const json all = summary({"--program", built(program)});
    for (const json& group : all["groups"]) {
      if (group["program"]["runs"] == true) hosts.push_back(group["host_list"]);
    }
    return hosts;
  };
  EXPECT_THAT(hosts_that_run("unmodified_sgemm"), SizeIs(2));
  EXPECT_THAT(hosts_that_run("probe_shared"), Not(testing::Contains("bare")));
  EXPECT_THAT(fleet({"--program", built("unmodified_sgemm")}).out,
              HasSubstr("under run, on the builtin backend"));
}

TEST_F(Fleet, ItReadsWhatProgramsWroteAndPipes) {
  fs::create_directory(scratch / "written");
  environment["CUBLAS_LAZY_REPORT"] = scratch / "written/%h.%p.json";
  probe({"create", "malloc"});
  set_driver(12040, "8.0");
  probe({"create", "malloc"});
  environment.erase("CUBLAS_LAZY_REPORT");
  EXPECT_EQ(json::parse(tool({"fleet", "--json", scratch / "written"}).out)["groups"].size(), 2U);
  const Outcome piped =
      run("/bin/sh", {"-c", R"("$0" doctor --json | "$0" fleet)", built("cublas-lazy")});
  EXPECT_THAT(piped.out, StartsWith("1 of 1 node can compute"));
}

TEST_F(Fleet, ADamagedReportIsNamedAndTheOthersKept) {
  add("a", 13000, "8.0");
  reports += report_of("broken").substr(0, 700) + "\n";
  add("c", 13000, "8.0");
  const Outcome outcome = fleet({scratch / "absent"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out,
              AllOf(StartsWith("2 of 2 nodes"), HasSubstr("reports:2 (broken): it is cut short"),
                    HasSubstr("absent: it cannot be read")));
}

TEST_F(Fleet, TextFromReportsCannotDriveATerminal) {
  const std::string hostile = "\x1b[2J\r\a\n\u009b\u2028";
  json report = json::parse(report_of("a" + hostile));
  report["gpus"][0]["name"] = report["warnings"][0] = report["driver"]["release"] = "b" + hostile;
  reports = report.dump() + "\n";
  report["driver"]["release"] = "580";
  reports += report.dump() + "\n{\"format\":\"cublas_lazy.report\",\"host\":\"\x1b[31m\n";
  const std::string shown = fleet().out;
  EXPECT_THAT(shown, StartsWith("1 of 1 node"));
  for (const char* control : {"\x1b", "\r", "\a", "\u009b", "\u2028"})
    EXPECT_THAT(shown, Not(HasSubstr(control)));
}

TEST_F(Fleet, EndlessInputIsRefused) {
  const Outcome outcome = tool({"fleet", "/dev/zero"});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("a line exceeds 4 MiB"));
}

// What users have saved must open in every later release.
TEST_F(Fleet, ReportsOfFormatVersion1Open) {
  reports = read_file(fs::path(source_folder) / "tests/commands/generated/reports_v1.txt");
  const json all = summary({"--program", built("unmodified_sgemm")});
  EXPECT_EQ(all["damaged"], json::array());
  std::vector<std::string> rows;
  for (const json& group : all["groups"])
    rows.push_back(json({group["host_list"], group["cublas"], group["program"]["runs"]}).dump());
  EXPECT_THAT(rows, testing::UnorderedElementsAre(R"(["toolkit","12.4.5",true])",
                                                  R"(["bare","builtin",true])",
                                                  R"(["login","none",false])"));
}

TEST(HostList, FoldsRunsOfNumbers) {
  EXPECT_EQ(cli::host_list({"gpu01", "gpu02", "gpu03", "gpu07", "login"}), "gpu[01-03,07],login");
  EXPECT_EQ(cli::host_list({"n9", "n10", "n11"}), "n[9-11]");
  EXPECT_EQ(cli::host_list({"r1n1.ib0", "r1n2.ib0", "r2n1.ib0"}), "r1n[1-2].ib0,r2n1.ib0");
  EXPECT_EQ(cli::host_list({"n1", "n02", "n99999999999999999999999"}),
            "n[1,02],n99999999999999999999999");
}

}  // namespace
}  // namespace cublas_lazy::test
