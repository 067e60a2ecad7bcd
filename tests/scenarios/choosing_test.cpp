// Drivers that hide each other, and what doctor says of the choice.
#include <nlohmann/json.hpp>

#include "loader/base/text.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class BehindCompat : public Node {
 protected:
  BehindCompat() {
    environment["LD_LIBRARY_PATH"].insert(0, compat.parent_path().string() + ":");
    search({fake_kit("12.4")});
  }

  const fs::path working = scratch / "driver/libcuda.so.1";
  const fs::path compat = copy_to(working, scratch / "compat/libcuda.so.1");
};

TEST_F(BehindCompat, OneThatWorksIsTheDriver) {
  EXPECT_THAT(probe({"create"}).err, IsEmpty());
  EXPECT_THAT(traced("cuInit"), Each(compat));
}

TEST_F(BehindCompat, OneThatDoesNotSuitTheKernelGivesWayAndBothAreNamed) {
  for (const char* status : {"803", "804"}) {
    environment["FAKE_COMPAT_STATUS"] = status;
    const Outcome outcome = probe({"version", "create", "malloc", "backend"});
    EXPECT_THAT(outcome.values(), ElementsAre("12.4.5", "0", "0", "1 1"));
    EXPECT_THAT(lines_of(outcome.err),
                ElementsAre(AllOf(HasSubstr(compat), HasSubstr(status), HasSubstr(working))));
    EXPECT_THAT(tool({"doctor"}).out,
                AllOf(StartsWith("Ready"), HasSubstr(compat), HasSubstr(working)));
  }
}

TEST_F(BehindCompat, OneThatKeepsItsNameLeavesOnlyTheBuiltinBackend) {
  environment["FAKE_COMPAT_STATUS"] = "804";
  environment["FAKE_COMPAT_STAYS"] = "1";
  const Outcome outcome = probe({"create", "product:0", "backend"});
  EXPECT_THAT(outcome.values(), ElementsAre("0", "0", "1 2"));
  EXPECT_THAT(outcome.err, HasSubstr("would bind to the failing " + compat.string()));
  EXPECT_THAT(traced("cuModuleLoadDataEx"), ElementsAre(working));
}

TEST_F(BehindCompat, IfNoneWorksTheFirstOnesFaultIsReported) {
  environment["FAKE_COMPAT_STATUS"] = "804";
  environment["FAKE_INIT_STATUS"] = "999";
  EXPECT_EQ(probe({"malloc"})["malloc"], "804");
}

TEST_F(BehindCompat, AnyOtherFaultIsNoReasonToLookFurther) {
  environment["FAKE_COMPAT_STATUS"] = "802";
  EXPECT_EQ(probe({"malloc"})["malloc"], "802");
  EXPECT_THAT(traced("cuInit"), Each(compat));
}

class Doctor : public Node {
 protected:
  nlohmann::json report() { return nlohmann::json::parse(tool({"doctor", "--json"}).out); }
};

TEST_F(Doctor, ASecondInstallOfTheChosenMajorIsUsable) {
  search({install_fake("11.8", scratch / "first"), install_fake("11.2", scratch / "second")});
  const nlohmann::json candidates = report()["candidates"];
  ASSERT_THAT(candidates, SizeIs(4));
  for (const nlohmann::json& candidate : candidates)
    EXPECT_EQ(candidate["verdict"], candidate["path_entry"] == 0 ? "chosen" : "usable")
        << candidate;
}

TEST_F(Doctor, ItNamesTheFaultsOfTheChosenReleaseOnThisGpu) {
  search({fake_kit("13.0")});
  EXPECT_THAT(tool({"doctor"}).out, Not(HasSubstr("CUB-9572")));
  set_driver(13000, "9.0");
  EXPECT_THAT(tool({"doctor"}).out,
              AllOf(HasSubstr("(CUB-9572): mended in cuBLAS 13.1.1"), Not(HasSubstr("5807900"))));
  const nlohmann::json first = report()["known_faults"][0];
  EXPECT_EQ(first["id"], "CUB-9572");
  EXPECT_EQ(first["fixed_in"], "13.1.1");
}

TEST_F(Doctor, ItMentionsAMisspelledVariable) {
  search({fake_kit("12.4")});
  environment["CUBLAS_LAZY_CACHE"] = environment["CUBLAS_WORKSPACE_CONFIG"] = "x";
  EXPECT_THAT(report()["warnings"], IsEmpty());
  for (const auto& [name, advice] :
       {std::pair("CUBLAS_LAZY_BACKENDS", "the nearest is CUBLAS_LAZY_BACKEND."),
        std::pair("CUBLASLAZY_PATH", "the nearest is CUBLAS_LAZY_PATH."),
        std::pair("cublas_lazy_log", "the nearest is CUBLAS_LAZY_LOG."),
        std::pair("CUBLAS_LAZY_VERBOSE", "they are CUBLAS_LAZY_PATH, ")}) {
    environment[name] = "x";
    EXPECT_THAT(tool({"doctor"}).out,
                HasSubstr(concat(name, " is set, but is no variable of cublas_lazy; ", advice)));
  }
}

}  // namespace
}  // namespace cublas_lazy::test
