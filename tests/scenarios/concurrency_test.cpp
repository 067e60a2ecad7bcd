// First calls from many threads, from under the loader's lock, and from outside main.
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class Concurrency : public Node {
 protected:
  Concurrency() {
    search({fake_kit("12.4")});
    environment["CUBLAS_LAZY_DISABLE"] = "cudaDeviceReset";
    environment["CUBLAS_LAZY_LOG"] = "info";
  }

  Outcome race(const std::vector<std::string>& arguments = {}) {
    Outcome outcome = run(built("first_calls"), arguments);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_EQ(outcome["failures"], "0") << outcome.err;
    return outcome;
  }
};

TEST_F(Concurrency, ManyFirstCallsLoadOnceAndSayItOnce) {
  add_nvml();
  for (int round = 0; round < 20; ++round) {
    environment["FAKE_LOAD_MICROSECONDS"] = std::to_string(round * 200);
    EXPECT_THAT(
        lines_of(race().err),
        testing::UnorderedElementsAre(HasSubstr("using cuBLAS"), HasSubstr("using CUDA runtime"),
                                      HasSubstr("cudaDeviceReset is unavailable")));
    EXPECT_THAT(libraries_loaded(), SizeIs(3));
  }
}

TEST_F(Concurrency, GuessesRaceWithTheRealChoice) {
  for (int round = 0; round < 20; ++round) {
    race();
    EXPECT_THAT(traced("cublasCreate_v2"), SizeIs(24));
  }
}

TEST_F(Concurrency, OnTheCpu) {
  environment["CUBLAS_LAZY_BACKEND"] = "cpu";
  environment["CUBLAS_LAZY_CPU_BLAS"] = "embedded";
  for (int round = 0; round < 20; ++round) EXPECT_THAT(lines_of(race().err), SizeIs(2));
}

TEST_F(Concurrency, APluginsConstructorCallsWhileAnotherThreadIsChoosing) {
  environment["PLUGIN_CALLS_WHILE_LOADING"] = "1";
  add_nvml();
  // With a path of this length, its closing null starts a word of ThreadSanitizer's shadow.
  std::string plugin = scratch / "plugin";
  plugin.resize((plugin.size() + 7) / 8 * 8, '_');
  copy_to(built("plugin_shared.so"), plugin);
  race({plugin});
  EXPECT_THAT(traced("cublasCreate_v2"), SizeIs(25));
  EXPECT_THAT(libraries_loaded(), SizeIs(3));
}

TEST_F(Concurrency, TheChosenLibrariesOutliveThePluginThatChoseThem) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "the archive of a sanitizer build is not sealed, which can pin a plug-in";
#endif
  const std::string plugin = built("plugin.so");
  const Outcome outcome = probe({"plugin:" + plugin, "unload:" + plugin, "plugin:" + plugin});
  EXPECT_THAT(outcome.values(),
              ElementsAre(StartsWith(fake_kit("12.4")), "0", StartsWith(fake_kit("12.4"))));
  EXPECT_THAT(lines_of(outcome.err), SizeIs(2)) << "the process has been told already";
  EXPECT_THAT(libraries_loaded(), SizeIs(3));
}

TEST_F(Concurrency, CallsBeforeAndAfterMain) {
  const Outcome outcome = run(built("outside_main"));
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.values(), ElementsAre("0", "0", "0", "801"));
  EXPECT_THAT(lines_of(outcome.err), SizeIs(3));
}

}  // namespace
}  // namespace cublas_lazy::test
