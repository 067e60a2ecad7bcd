// What happens to each function: forwarded, answered by us, or refused.
#include <cublas_lazy/cublas_lazy.h>

#include <set>

#include "loader/base/text.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

using Binding = Node;

TEST_F(Binding, ForwardsEveryArgumentInOrder) {
  search({fake_kit("12.4")});
  for (const char* program : {"probe", "probe_shared"}) {
    const Outcome outcome = probe({"create", "sgemm", "sgemm"}, built(program));
    EXPECT_THAT(outcome.values(),
                ElementsAre("0", "0 1 2 3 4 5 6 7 8 9 10 11 12", "0 1 2 3 4 5 6 7 8 9 10 11 12"));
    EXPECT_EQ(outcome.err, "");
  }
}

TEST_F(Binding, DoesNothingBeforeTheFirstCall) {
  search({fake_kit("12.4")});
  environment["CUBLAS_LAZY_LOG"] = "nonsense";
  environment["CUBLAS_LAZY_REPORT"] = scratch / "report.json";
  EXPECT_EQ(probe({}).err, "");
  EXPECT_THAT(traced("load"), IsEmpty());
  EXPECT_FALSE(fs::exists(scratch / "report.json"));
}

TEST_F(Binding, OpensOnlyTheWinnerAndOnlyWhatTheCallNeeds) {
  for (const char* kit : {"10.2", "11.2", "11.8", "12.4", "12.9", "14.0"})
    install_fake(kit, scratch / "all");
  search({scratch / "all"});
  probe({"create"});
  EXPECT_THAT(libraries_loaded(), ElementsAre("libcublasLt.so.12.9.1.4", "libcublas.so.12.9.1.4"));
  probe({"malloc"});
  EXPECT_THAT(libraries_loaded(), ElementsAre(StartsWith("libcudart")));
}

class EveryFunction : public Node, public testing::WithParamInterface<const char*> {};

TEST_P(EveryFunction, ReachesItsNamesakeExactlyWhenItIsReportedNative) {
  search({fake_kit(GetParam())});
  set_driver(14000, "7.5");
  environment["CUBLAS_LAZY_VERSION"] = "<=14";
  const Outcome outcome = run(built("call_everything"));
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;

  std::multiset<std::string> reached;
  std::string called;
  for (const std::string& line : lines_of(read_file(scratch / "trace"))) {
    const std::string event = line.substr(0, line.find(' '));
    if (event == "calling") called = line.substr(event.size() + 1);
    if (event == called) reached.insert(event);
  }
  std::multiset<std::string> refused;
  for (const std::string& line : lines_of(outcome.err)) {
    refused.insert(line.substr(0, line.find(" is unavailable: ")).substr(line.find(' ') + 1));
  }
  size_t native = 0;
  for (const std::string& line : lines_of(outcome.out)) {
    const std::string name = line.substr(0, line.find('='));
    // Asked for a legacy name, the C API answers for the _v2 function that source code means by it.
    const int service = std::stoi(line.substr(name.size() + 1));
    native += service == CUBLAS_LAZY_SERVICE_NATIVE ? 1 : 0;
    // An adapter may turn zeros away by itself.
    if (service != CUBLAS_LAZY_SERVICE_ADAPTER) {
      EXPECT_EQ(reached.count(name) >= 2, service == CUBLAS_LAZY_SERVICE_NATIVE) << name;
    }
    EXPECT_EQ(refused.count(name), service == CUBLAS_LAZY_SERVICE_MISSING ? 1 : 0) << name;
  }
  EXPECT_GT(lines_of(outcome.out).size(), 850U);
  EXPECT_GT(native, 600U);
}

INSTANTIATE_TEST_SUITE_P(Kits, EveryFunction,
                         testing::Values("10.2", "11.2", "11.8", "12.4", "13.0", "14.0"));

TEST_F(Binding, AMissingFunctionMattersOnlyWhenCalled) {
  search({fake_kit("10.2")});
  set_driver(10020, "7.0");
  EXPECT_EQ(probe({"create", "sgemm"}).err, "");
  const Outcome outcome = probe({"create", "lt_logger", "lt_logger", "version"});
  EXPECT_THAT(outcome.values(), ElementsAre("0", "15", "15", "10.2.2"));
  EXPECT_EQ(outcome.err,
            "cublas_lazy: cublasLtLoggerSetLevel is unavailable: not in cuBLAS 10.2.2; "
            "cuBLAS 11.2.0 (CUDA 11.0) has it.\n");
}

TEST_F(Binding, RefusesANameThatMayMeanSomethingElseInAFutureMajor) {
  search({fake_kit("14.0")});
  set_driver(14000, "8.0");
  environment["CUBLAS_LAZY_VERSION"] = "14";
  const Outcome outcome = probe({"choose_device"});
  EXPECT_EQ(outcome["choose_device"], "801 -1");
  EXPECT_THAT(traced("cudaChooseDevice"), IsEmpty());
  EXPECT_THAT(
      outcome.err,
      HasSubstr("cudaChooseDevice is unavailable: its ABI in CUDA runtime 14 (cudaDeviceProp)"));
}

TEST_F(Binding, OurErrorsShowInCudaGetLastErrorInOrder) {
  search({fake_kit("12.4")});
  environment["CUBLAS_LAZY_DISABLE"] = "cudaChooseDevice";
  EXPECT_THAT(probe({"last_error", "choose_device", "last_error:peek", "last_error", "last_error"})
                  .values(),
              ElementsAre("0", "801 -1", "801", "801", "0"));
  EXPECT_THAT(probe({"malloc:9999", "choose_device", "last_error", "last_error"}).values(),
              ElementsAre("2", "801 -1", "801", "0"));
  EXPECT_THAT(probe({"choose_device", "malloc:9999", "last_error", "last_error"}).values(),
              ElementsAre("801 -1", "2", "2", "0"));
}

TEST_F(Binding, ARefusedLegacyFunctionGivesNanAndSetsTheLegacyError) {
  search({fake_kit("12.4")});
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  environment["CUBLAS_LAZY_DISABLE"] = "cublasSdot,cublasAlloc";
  EXPECT_THAT(run(built("legacy")).values(), ElementsAre("0", "nan", "15", "0"));
}

TEST_F(Binding, TheLegacyApiComputesOnTheCpu) {
  environment["CUBLAS_LAZY_BACKEND"] = "cpu";
  EXPECT_THAT(run(built("legacy")).values(), ElementsAre("0", "64 0", "0", "0", "0"));
}

TEST_F(Binding, StatusTextsNeedNoLibrary) {
  search({fake_kit("11.2")});
  const char* text = "CUBLAS_STATUS_ALLOC_FAILED: the resource allocation failed";
  EXPECT_EQ(probe({"status_text:3"})["status_text"], text);
  EXPECT_THAT(traced("load"), IsEmpty());
  EXPECT_THAT(probe({"create", "status_text:3", "service:cublasGetStatusString"}).values(),
              ElementsAre("0", text, std::to_string(CUBLAS_LAZY_SERVICE_FALLBACK)));
}

TEST_F(Binding, LeavesErrnoAndDlerrorAlone) {
  environment["CUBLAS_LAZY_DISABLE"] = "cublasSetWorkspace";
  search({scratch / "absent", fake_kit("new_glibc"), fake_kit("12.4")});
  EXPECT_EQ(probe({"side_effects"})["side_effects"], "errno kept (null)");
}

TEST_F(Binding, TheBlasArchiveLeavesTheRuntimeToTheProgram) {
  search({fake_kit("12.4")});
  const Outcome outcome =
      probe({"create", "runtime_version", "backend", "path:2", "service:cudaMalloc"},
            built("probe_blas"));
  EXPECT_THAT(outcome.values(), ElementsAre("0", "0 13000", "1 1", "(null)", "0"));
}

TEST_F(Binding, TheBlasArchiveRefusesTheCpu) {
  environment["CUBLAS_LAZY_BACKEND"] = "cpu";
  const Outcome outcome = probe({"create"}, built("probe_blas"));
  EXPECT_EQ(outcome["create"], "1");
  EXPECT_THAT(outcome.err, HasSubstr("keeps its own CUDA runtime"));
}

}  // namespace
}  // namespace cublas_lazy::test
