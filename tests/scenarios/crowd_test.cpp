// Many threads, and fork beside them.
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class Crowd : public Node {
 protected:
  Outcome expect_none_wrong(const char* task) {
    Outcome outcome = run(built("crowd"), {task});
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_EQ(outcome["wrong"], "0") << outcome.err;
    return outcome;
  }
};

class CrowdOnTheCpu : public Crowd, public testing::WithParamInterface<const char*> {
 protected:
  CrowdOnTheCpu() {
    environment["CUBLAS_LAZY_BACKEND"] = "cpu";
    environment["CUBLAS_LAZY_CPU_BLAS"] = GetParam();
  }
};

TEST_P(CrowdOnTheCpu, ForkedChildrenCompute) {
  // OpenBLAS has a race of its own with a fork that begins while it is being loaded.
  const bool is_openblas = GetParam() == std::string("openblas");
  EXPECT_EQ(expect_none_wrong(is_openblas ? "fork-later" : "fork")["failed"], "0");
}

INSTANTIATE_TEST_SUITE_P(Blas, CrowdOnTheCpu, testing::Values("embedded", "openblas", "blis"));

TEST_F(Crowd, HundredsOfThreadsDoNotOverwhelmOpenBlas) {
  environment["CUBLAS_LAZY_BACKEND"] = "cpu";
  environment["CUBLAS_LAZY_CPU_BLAS"] = "openblas";
  EXPECT_THAT(expect_none_wrong("multiply").err, IsEmpty());
}

TEST_F(Crowd, NoForkedChildHangsOnAGpuBackend) {
  search({fake_kit("11.2")});
  environment["CUBLAS_LAZY_LOG"] = "debug";
  environment.erase("FAKE_TRACE");
  for (const char* backend : {"vendor", "builtin"}) {
    environment["CUBLAS_LAZY_BACKEND"] = backend;
    expect_none_wrong("fork");
  }
}

TEST_F(Crowd, AKernelIsCompiledOnceAndHoldsUpNoOther) {
  environment["CUBLAS_LAZY_BACKEND"] = "builtin";
  environment["FAKE_SLOW_KERNEL"] = "gemm_f64";
  expect_none_wrong("compile");
  EXPECT_THAT(traced("cuModuleLoadDataEx"), SizeIs(2));
}

}  // namespace
}  // namespace cublas_lazy::test
