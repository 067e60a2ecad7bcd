// The variables and the C API, seen from a running program.
#include <nlohmann/json.hpp>

#include "loader/os/os.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class Variables : public Node {
 protected:
  Variables() { search({fake_kit("14.0"), fake_kit("11.2"), fake_kit("11.8"), fake_kit("12.4")}); }
};

TEST_F(Variables, VersionBoundsTheChoice) {
  set_driver(14000, "8.0");
  for (const auto& [bounds, version] :
       {std::pair("", "11.4.1"), std::pair("12", "12.4.5"), std::pair(">=11.11,<13", "11.11.3"),
        std::pair("!=11", "12.4.5"), std::pair(" 'CUDA11.8' ", "11.11.3"),
        std::pair("14", "14.0.0")}) {
    environment["CUBLAS_LAZY_VERSION"] = bounds;
    EXPECT_EQ(probe({"create", "version"})["version"], version) << bounds;
  }
}

TEST_F(Variables, VersionIsCheckedAgainOnceTheLibraryTellsItsOwn) {
  copy_to(fake_kit("12.4") / "libcublas.so", scratch / "bare/libcublas.so.12");
  copy_to(fake_kit("12.4") / "libcublasLt.so", scratch / "bare/libcublasLt.so.12");
  search({scratch / "bare", fake_kit("12.9")});
  environment["CUBLAS_LAZY_VERSION"] = "!=12.4.5";
  EXPECT_EQ(probe({"create", "version"})["version"], "12.9.1");
}

TEST_F(Variables, WhatALibraryToldIsRememberedWhenTheHostLoadsAnother) {
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  copy_to(fake_kit("12.4") / "libcublas.so", scratch / "bare/libcublas.so.12");
  copy_to(fake_kit("12.4") / "libcublasLt.so", scratch / "bare/libcublasLt.so.12");
  search({scratch / "bare", fake_kit("12.4") / "libcudart.so"});
  environment["CUBLAS_LAZY_VERSION"] = "!=12.4.5";
  EXPECT_EQ(probe({"load:" + (fake_kit("11.8") / "libcudart.so").string(), "backend"})["backend"],
            "0 0");
}

TEST_F(Variables, RequirePassesOverWhatLacksAFunction) {
  environment["CUBLAS_LAZY_REQUIRE"] = "cublasSgemm, cublasLtLoggerSetLevel";
  search({fake_kit("10.2"), fake_kit("11.8")});
  set_driver(13000, "7.0");
  EXPECT_EQ(probe({"create", "version"})["version"], "11.11.3");
}

TEST_F(Variables, AnUnmetRequirementFailsTheVeryFirstCall) {
  search({fake_kit("10.2")});
  set_driver(13000, "7.0");
  environment["CUBLAS_LAZY_REQUIRE"] = "cudaMemPoolCreate";
  for (const char* backends : {"vendor", "vendor,cpu"}) {
    environment["CUBLAS_LAZY_BACKEND"] = backends;
    const Outcome outcome = probe({"malloc", "create"});
    EXPECT_THAT(outcome.values(), ElementsAre("801", "1"));
    EXPECT_THAT(lines_of(outcome.err),
                ElementsAre(HasSubstr("CUBLAS_LAZY_REQUIRE names cudaMemPoolCreate")));
  }
}

TEST_F(Variables, DisableTreatsAFunctionAsMissing) {
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  environment["CUBLAS_LAZY_DISABLE"] = "CUBLASSGEMM";
  const Outcome outcome = probe({"create", "sgemm", "service:cublasSgemm", "service:cublasDgemm"});
  EXPECT_THAT(outcome.values(), ElementsAre("0", "15 0 0 0 0 0 0 0 0 0 0 0 0", "1", "2"));
  EXPECT_THAT(outcome.err,
              HasSubstr("cublasSgemm_v2 is unavailable: disabled by CUBLAS_LAZY_DISABLE"));
}

TEST_F(Variables, AKitWithoutNativeCodeIsUsedOnlyInStrictMode) {
  search({fake_kit("11.2")});
  set_driver(13000, "9.0");
  EXPECT_THAT(probe({"report"})["report"], HasSubstr("CUBLAS_LAZY_BACKEND=vendor to wait"));
  EXPECT_THAT(libraries_loaded(), ElementsAre(StartsWith("libcudart")));
  environment["CUBLAS_LAZY_BACKEND"] = "Vendor";
  const Outcome strict = probe({"create"});
  EXPECT_EQ(strict["create"], "0");
  EXPECT_THAT(lines_of(strict.err), ElementsAre(HasSubstr("may wait minutes")));
}

TEST_F(Variables, OneThatMakesNoSenseFailsEveryCallAndLoadsNothing) {
  environment["CUBLAS_LAZY_BACKEND"] = "gpu";
  const Outcome outcome = probe({"malloc", "create"});
  EXPECT_THAT(outcome.values(), ElementsAre("3", "1"));
  EXPECT_THAT(
      lines_of(outcome.err),
      ElementsAre(HasSubstr("CUBLAS_LAZY_BACKEND: \"gpu\" is not one of vendor, builtin, cpu")));
  EXPECT_THAT(traced("load"), IsEmpty());
}

TEST_F(Variables, LogLevelAndFile) {
  EXPECT_THAT(lines_of(probe({"create"}).err), ElementsAre(HasSubstr("skipped cuBLAS 14.0.0")));
  environment["CUBLAS_LAZY_LOG"] = "OFF";
  EXPECT_EQ(probe({"create"}).err, "");

  environment["CUBLAS_LAZY_LOG"] = "debug";
  environment["CUBLAS_LAZY_LOG_FILE"] = scratch / "%h.log";
  EXPECT_EQ(probe({"create"}).err, "");
  const std::string log = read_file(scratch / (os::host_name() + ".log"));
  EXPECT_THAT(log, AllOf(HasSubstr("[info] cublas_lazy: using cuBLAS 11.4.1"),
                         HasSubstr("[debug] cublas_lazy: passed over")));

  environment["CUBLAS_LAZY_LOG_FILE"] = scratch / "absent/log";
  EXPECT_THAT(probe({"create"}).err,
              AllOf(HasSubstr("CUBLAS_LAZY_LOG_FILE: cannot write"), HasSubstr("using cuBLAS")));
}

TEST_F(Variables, ReportRecordsWhatThisProcessUsed) {
  fs::create_directory(scratch / "reports");
  environment["CUBLAS_LAZY_REPORT"] = scratch / "reports/%h-%p.json";
  probe({"create"});
  const std::vector<fs::path> files(fs::directory_iterator(scratch / "reports"), {});
  ASSERT_THAT(files, SizeIs(1));
  const auto report = nlohmann::json::parse(read_file(files[0]));
  EXPECT_EQ(files[0].filename(), os::host_name() + "-" + report["pid"].dump() + ".json");
  EXPECT_EQ(report["cublas"]["version"], "11.4.1");
  EXPECT_EQ(report["cublas"]["opened"], true);
  EXPECT_EQ(report["runtime"]["opened"], false);

  environment["CUBLAS_LAZY_REPORT"] = scratch / "absent/report.json";
  const Outcome outcome = probe({"create"});
  EXPECT_EQ(outcome["create"], "0");
  EXPECT_THAT(outcome.err, HasSubstr("CUBLAS_LAZY_REPORT: cannot write"));
}

using CApi = Variables;

TEST_F(CApi, SettingsOverrideTheEnvironmentUntilFirstUse) {
  environment["CUBLAS_LAZY_VERSION"] = "11";
  EXPECT_THAT(
      probe({"status_text:0", "set:version=12", "create", "version", "set:version=11"}).values(),
      ElementsAre(testing::_, "0", "0", "12.4.5", StartsWith("3 settings cannot change")));
  EXPECT_EQ(probe({"set:CUBLAS_LAZY_VERSION=12", "set:CUBLAS_LAZY_VERSION", "version"})["version"],
            "11.4.1");
}

TEST_F(CApi, ABadSettingIsRejectedAndChangesNothing) {
  EXPECT_THAT(
      probe({"set:colour=red", "set:backend=gpu", "set:require=cublasNothing", "backend"}).values(),
      ElementsAre(StartsWith("1 \"colour\""), StartsWith("2 CUBLAS_LAZY_BACKEND"),
                  StartsWith("2 CUBLAS_LAZY_REQUIRE"), "1 1"));
}

TEST_F(CApi, TellsPathsAndVersions) {
  search({fake_kit("11.8")});
  EXPECT_THAT(probe({"path:0", "path:1", "path:2", "path:3", "library_version:1",
                     "library_version:2", "library_version:3", "reason", "service:printf"})
                  .values(),
              ElementsAre(fake_kit("11.8") / "libcublas.so.11.11.3.6",
                          fake_kit("11.8") / "libcublasLt.so.11.11.3.6",
                          fake_kit("11.8") / "libcudart.so.11.8.89",
                          scratch / "driver/libcuda.so.1", "111103", "110800", "130000", "", "0"));
}

TEST_F(CApi, ProbingAnUnusableNodeIsQuiet) {
  search({fake_kit("11.8")});
  set_driver(13000, "");
  const Outcome outcome = probe({"backend", "reason", "path:0", "library_version:0"});
  EXPECT_THAT(outcome.values(), ElementsAre("0 0", StartsWith("no GPU"), "(null)", "0"));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(CApi, TheReportIsCutToTheBuffer) {
  EXPECT_EQ(probe({"report:10"})["report"], "{\"format\"");
  EXPECT_EQ(nlohmann::json::parse(probe({"report"})["report"])["backend"], "vendor");
}

}  // namespace
}  // namespace cublas_lazy::test
