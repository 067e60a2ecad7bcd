// Old, absent and failing drivers; and what starting CUDA does to fork.
#include "tests/support/machine.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class Driver : public Node {
 protected:
  Driver() { search({fake_kit("13.0"), fake_kit("12.9"), fake_kit("11.8")}); }
};

TEST_F(Driver, AnOldOneGetsTheKitThatItCanRun) {
  set_driver(12020, "8.0");
  environment["CUBLAS_LAZY_LOG"] = "info";
  EXPECT_THAT(
      lines_of(probe({"create"}).err),
      ElementsAre("cublas_lazy: skipped cuBLAS 13.1.0 (CUDA 13.0) in " + fake_kit("13.0").string() +
                      ": needs driver 580 or newer, this node has 535.",
                  "cublas_lazy: using cuBLAS 12.9.1 in " + fake_kit("12.9").string() + "."));
}

TEST_F(Driver, TooOldForEveryKit) {
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  set_driver(10020, "7.0");
  const Outcome outcome = probe({"malloc", "create"});
  EXPECT_THAT(outcome.values(), ElementsAre("35", "1"));
  EXPECT_THAT(outcome.err, HasSubstr("needs driver 450 or newer, this node has 440"));
}

TEST_F(Driver, ItsReleaseIsReadFromItsFileName) {
  fs::rename(scratch / "driver/libcuda.so.1", scratch / "driver/libcuda.so.450.36.06");
  fs::create_symlink("libcuda.so.450.36.06", scratch / "driver/libcuda.so.1");
  set_driver(11000, "7.0");
  EXPECT_THAT(probe({"create"}).err,
              HasSubstr("needs driver 450.80 or newer, this node has 450.36"));
}

TEST_F(Driver, WithNoneCallsFailAndOneMessageSaysSo) {
  if (this_machine().has_driver) GTEST_SKIP() << "this machine has a driver";
  environment.erase("LD_LIBRARY_PATH");
  const Outcome outcome = probe(
      {"malloc", "create", "sgemm", "last_error", "driver_version", "backend", "error_text:35"});
  EXPECT_THAT(outcome.values(), ElementsAre("35", "1", "1 0 0 0 0 0 0 0 0 0 0 0 0", "35", "0 0",
                                            "0 0", StartsWith("no driver")));
  EXPECT_THAT(lines_of(outcome.err), ElementsAre(StartsWith("cublas_lazy: no driver")));
  EXPECT_THAT(libraries_loaded(), IsEmpty());
}

TEST_F(Driver, WithNoneCallsThatNeedNoGpuStillWork) {
  if (this_machine().has_driver) GTEST_SKIP() << "this machine has a driver";
  environment.erase("LD_LIBRARY_PATH");
  EXPECT_THAT(probe({"create", "version", "lt_layout", "runtime_version", "create"}).values(),
              ElementsAre("1", "13.1.0", "0", "0 13000", "1"));
}

TEST_F(Driver, WithNoGpuTheMessageNamesTheVariableThatHidesIt) {
  set_driver(13000, "");
  EXPECT_THAT(probe({"malloc"}).err, HasSubstr("no GPU: the driver is installed"));
  environment["CUDA_VISIBLE_DEVICES"] = "";
  const Outcome outcome = probe({"malloc", "create"});
  EXPECT_THAT(outcome.values(), ElementsAre("100", "1"));
  EXPECT_THAT(lines_of(outcome.err), ElementsAre(HasSubstr("CUDA_VISIBLE_DEVICES=\"\"")));
}

TEST_F(Driver, ItsErrorsPassThroughWithAHint) {
  for (const auto& [status, hint] :
       {std::pair("802", "fabric manager"), std::pair("803", "kernel module"),
        std::pair("804", "forward-compatibility"), std::pair("999", "nvidia_uvm")}) {
    environment["FAKE_INIT_STATUS"] = status;
    const Outcome outcome = probe({"malloc", "create", "driver_version"});
    EXPECT_THAT(outcome.values(), ElementsAre(status, "1", "0 13000"));
    EXPECT_THAT(lines_of(outcome.err), ElementsAre(AllOf(HasSubstr(status), HasSubstr(hint))));
  }
}

TEST_F(Driver, AFullGpuIsReportedAndSwitchesNothing) {
  environment["FAKE_CREATE_STATUS"] = "3";
  environment["FAKE_FREE_MIB"] = "2";
  environment["CUBLAS_LAZY_BACKEND"] = "vendor,cpu";
  const Outcome outcome = probe({"create", "create", "version"});
  EXPECT_THAT(outcome.values(), ElementsAre("3", "3", "13.1.0"));
  EXPECT_THAT(lines_of(outcome.err),
              ElementsAre(HasSubstr("memory is nearly full (2 of 16384 MiB free)")));
  environment.erase("FAKE_FREE_MIB");
  EXPECT_THAT(probe({"create"}).err, HasSubstr("memory is probably full"));
}

TEST_F(Driver, TheCpuIsUsedOnlyOnRequestAndNeverQuietly) {
  environment["FAKE_INIT_STATUS"] = "999";
  EXPECT_THAT(probe({"malloc", "create", "backend"}).values(), ElementsAre("999", "1", "0 0"));
  environment["CUBLAS_LAZY_BACKEND"] = "vendor,cpu";
  const Outcome outcome = probe({"malloc", "create", "create", "backend"});
  EXPECT_THAT(outcome.values(), ElementsAre("0", "0", "0", "1 3"));
  EXPECT_THAT(lines_of(outcome.err),
              ElementsAre(AllOf(HasSubstr("computing on the CPU"), HasSubstr("error 999"))));
}

TEST_F(Driver, AQuestionDoesNotKeepTheCpuFromTakingOver) {
  add_nvml();
  environment["FAKE_INIT_STATUS"] = "999";
  environment["CUBLAS_LAZY_BACKEND"] = "vendor,cpu";
  EXPECT_THAT(probe({"version", "create", "backend"}).values(), ElementsAre("13.1.0", "0", "1 3"));
}

TEST_F(Driver, AskingForTheCpuFirstLeavesTheDriverAlone) {
  environment["CUBLAS_LAZY_BACKEND"] = "cpu,vendor";
  const Outcome outcome = probe({"version", "create", "backend"});
  EXPECT_EQ(outcome["backend"], "1 3");
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(traced("load"), IsEmpty());
}

TEST_F(Driver, TheCpuTakesOverBothLibrariesOrNeither) {
  environment["CUBLAS_LAZY_BACKEND"] = "vendor,cpu";
  search({install_fake("12.4", scratch / "runtime_only", "libcudart")});
  EXPECT_THAT(probe({"malloc", "backend"}).values(), ElementsAre("0", "1 3"));
  EXPECT_THAT(libraries_loaded(), IsEmpty());

  search({fake_kit("new_glibc")});
  EXPECT_THAT(probe({"create", "malloc", "backend"}).values(), ElementsAre("0", "0", "1 3"));
  // Here the program already holds device memory when cuBLAS turns out not to load.
  const Outcome late = probe({"malloc", "create"});
  EXPECT_THAT(late.values(), ElementsAre("0", "1"));
  EXPECT_THAT(late.err, HasSubstr("too late for the cpu backend"));
}

using Fork = Driver;

TEST_F(Fork, AfterQuestionsTheChildComputesOnTheKitThatItsCardNeeds) {
  set_driver(13000, "6.1");
  const std::vector<std::string> questions{"version", "status_text:0", "runtime_version",
                                           "packed_versions"};
  std::vector<std::string> then_fork = questions;
  then_fork.insert(then_fork.end(), {"fork", "create", "malloc", "version"});

  // Without NVML the answer is a guess that settles nothing. With it, the answer is right.
  for (const char* first_answer : {"13.1.0", "12.9.1"}) {
    probe(questions);
    EXPECT_THAT(traced("cuInit"), IsEmpty());
    const std::vector<std::string> values = probe(then_fork).values();
    EXPECT_EQ(values.at(0), first_answer);
    EXPECT_THAT(std::vector(values.end() - 3, values.end()), ElementsAre("0", "0", "12.9.1"));
    add_nvml();
  }
}

TEST_F(Fork, AGuessDoesNotHoldTheSonameAgainstTheRealChoice) {
  search({fake_kit("11.2"), fake_kit("11.8")});
  set_driver(13000, "9.0");
  EXPECT_THAT(probe({"version", "create", "version"}).values(),
              ElementsAre("11.4.1", "0", "11.11.3"));
}

TEST_F(Fork, MakingADescriptorDoesNotStartCuda) {
  add_nvml();
  set_driver(13000, "6.1");
  EXPECT_THAT(probe({"lt_layout", "fork", "create", "version"}).values(),
              ElementsAre("0", "0", "0", "12.9.1"));
}

TEST_F(Fork, ALibraryOpenedBlindIsNotUsedOnACardThatItCannotServe) {
  set_driver(13000, "6.1");
  const Outcome outcome = probe({"lt_layout", "create"});
  EXPECT_EQ(outcome["create"], "1");
  EXPECT_THAT(outcome.err, HasSubstr("was opened before the GPUs could be known"));
}

TEST_F(Fork, AChildOfAStartedParentIsToldWhyItFails) {
  const Outcome outcome = probe({"malloc", "fork", "create"});
  EXPECT_EQ(outcome["create"], "1");
  EXPECT_THAT(outcome.err, HasSubstr("forked after its parent started CUDA"));
}

}  // namespace
}  // namespace cublas_lazy::test
