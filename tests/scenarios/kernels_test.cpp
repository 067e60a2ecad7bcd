// Programs that nvcc compiled, on fake runtimes and on real ones with no GPU behind them.
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class Kernels : public Node {
 protected:
  void SetUp() override {
    if (!fs::exists(built("whole_program_shared"))) GTEST_SKIP() << "no nvcc matches these headers";
    search({fake_kit("11.8")});
  }

  /// What happened to modules and launches, in order, with repeats left out.
  std::vector<std::string> events() const {
    std::vector<std::string> found;
    for (const std::string& line : lines_of(read_file(scratch / "trace"))) {
      const std::string event = line.substr(0, line.find(' '));
      const bool matters = event.find("_module") != std::string::npos || event.find("add_") == 0 ||
                           event.find("cudaLaunch") == 0;
      if (matters && (found.empty() || found.back() != event)) found.push_back(event);
    }
    return found;
  }

  /// Those that nvcc links itself are not built with a sanitizer.
  static std::vector<fs::path> programs() {
    std::vector<fs::path> found;
    for (const char* name : {"whole_program", "whole_program_shared", "whole_program_separate"}) {
      if (fs::exists(built(name))) found.push_back(built(name));
    }
    return found;
  }
};

TEST_F(Kernels, NothingLoadsBeforeTheFirstCall) {
  for (const fs::path& program : programs()) {
    EXPECT_EQ(probe({}, program).err, "");
    EXPECT_THAT(traced("load"), IsEmpty()) << program;
  }
}

TEST_F(Kernels, RegistrationsReachTheOneRuntimeBeforeTheFirstLaunch) {
  search({fake_kit("11.8"), fake_kit("13.0")});
  for (const fs::path& program : programs()) {
    EXPECT_EQ(probe({"launch", "launch"}, program)["launch"], "ok");
    EXPECT_THAT(events(), ElementsAre("add_module", "add_kernel", "add_variable", "end_module",
                                      "cudaLaunchKernel", "remove_module"))
        << program;
    EXPECT_THAT(traced("add_kernel"), SizeIs(3));
    EXPECT_THAT(traced("remove_module"), SizeIs(traced("add_module").size()));
    EXPECT_THAT(libraries_loaded(), ElementsAre("libcudart.so.11.8.89"));
  }
}

TEST_F(Kernels, NvccsOwnRuntimeStaysOutOfTheProgram) {
  if (!fs::exists(built("whole_program"))) GTEST_SKIP() << "nvcc does not link in this build";
  // Every runtime of NVIDIA's holds this name.
  EXPECT_EQ(read_file(built("whole_program")).find("cuArrayCreate_v2"), std::string::npos);
}

TEST_F(Kernels, PerThreadLaunchesUseTheTwin) {
  EXPECT_EQ(probe({"launch"}, built("whole_program_per_thread"))["launch"], "ok");
  EXPECT_THAT(traced("cudaLaunchKernel_ptsz"), SizeIs(1));
  EXPECT_THAT(traced("cudaLaunchKernel"), IsEmpty());
}

TEST_F(Kernels, ALaunchThatNothingCanServeIsAnError) {
  set_driver(13000, "");
  EXPECT_THAT(probe({"launch"}, built("whole_program_shared"))["launch"], StartsWith("100 from"));
  environment["CUBLAS_LAZY_BACKEND"] = "cpu";
  const Outcome outcome = probe({"launch"}, built("whole_program_shared"));
  EXPECT_THAT(outcome["launch"], StartsWith("801 from"));
  EXPECT_THAT(outcome.err, HasSubstr("cudaLaunchKernel is unavailable: the cpu backend"));
}

TEST_F(Kernels, APluginIsRegisteredEachTimeThatItIsLoaded) {
  for (const char* name : {"kernel_plugin_shared.so", "kernel_plugin.so"}) {
#if defined(__SANITIZE_ADDRESS__)
    if (name == std::string("kernel_plugin.so")) continue;  // Only a sealed archive unloads.
#endif
    const std::string plugin = built(name);
    const Outcome outcome = probe({"load:" + plugin, "unload:" + plugin, "count:" + plugin,
                                   "unload:" + plugin, "count:" + plugin},
                                  built("probe_shared"));
    EXPECT_THAT(outcome.values(), Each("0")) << name;
    const std::vector<std::string> one_life{"add_module", "add_kernel",       "add_variable",
                                            "end_module", "cudaLaunchKernel", "remove_module"};
    std::vector<std::string> two_lives = one_life;
    two_lives.insert(two_lives.end(), one_life.begin(), one_life.end());
    EXPECT_EQ(events(), two_lives) << name;
  }
}

TEST_F(Kernels, EveryRealRuntimeTakesThemAndGivesThemBack) {
  if (!fs::exists(built("whole_program"))) GTEST_SKIP() << "nvcc does not link in this build";
  set_driver(13050, "7.5");
  for (const char* kit : {"10.1", "10.2", "11.2", "11.8", "12.4", "12.9", "13.0", "13.5"}) {
    search({fs::path(CUBLAS_LAZY_TEST_KITS) / kit});
    // The runtime finds the fake driver lacking, and says so by its own error.
    const Outcome outcome = probe({"launch"}, built("whole_program"));
    EXPECT_THAT(outcome["launch"], HasSubstr(" from cudaGetLastError")) << kit;
    EXPECT_EQ(outcome.err, "") << kit;
  }
}

}  // namespace
}  // namespace cublas_lazy::test
