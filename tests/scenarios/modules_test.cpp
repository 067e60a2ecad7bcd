// Modules that each link the library behave as if they shared NVIDIA's. This also runs on Windows.
#include <cublas_lazy/cublas_lazy.h>

#include "loader/base/text.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class Modules : public Node {
 protected:
  Modules() {
    search({fake_kit("12.4")});
    environment["CUBLAS_LAZY_DISABLE"] = "cudaChooseDevice";
    environment["CUBLAS_LAZY_CPU_BLAS"] = "embedded";
  }

  /// Takes steps for tests/programs/modules.c. Each must give 0, or what follows its "=".
  Outcome expect(const std::string& steps) {
    std::vector<std::string> arguments{files[0].string(), files[1].string()};
    std::vector<std::string> expected;
    for (const std::string_view step : split(steps, " ")) {
      arguments.emplace_back(step.substr(0, step.find('=')));
      expected.push_back(concat(step, step == arguments.back() ? "=0" : ""));
    }
    Outcome outcome = run(built("modules"), arguments);
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_EQ(lines_of(outcome.out), expected) << outcome.err;
    return outcome;
  }

  fs::path copy_of_module(const char* folder) {
    return copy_to(built(name), scratch / folder / name).make_preferred();
  }

  const std::string name = is_windows ? "module.dll" : "module.so";
  std::array<fs::path, 2> files{copy_of_module("a"), copy_of_module("b")};
  const std::string vendor = std::to_string(CUBLAS_LAZY_BACKEND_VENDOR);
  const std::string builtin = std::to_string(CUBLAS_LAZY_BACKEND_BUILTIN);
  const std::string cpu = std::to_string(CUBLAS_LAZY_BACKEND_CPU);
};

class ModulesOn : public Modules, public testing::WithParamInterface<std::string> {
 protected:
  ModulesOn() { environment["CUBLAS_LAZY_BACKEND"] = GetParam(); }
};

class ModulesOnAGpu : public ModulesOn {};

TEST_P(ModulesOn, HandlesCrossInEveryDirection) {
  expect("1:load 2:load 1:create 0:use 2:use 2:destroy 0:create 1:use");
}

TEST_P(ModulesOn, TheLastErrorIsOne) {
  expect(
      "1:load 0:last_error 1:fail=801 0:last_error=801 1:last_error 0:fail=801 1:last_error=801 "
      "0:last_error");
  // A module that had asked before the first error sees it too.
  expect("1:load 2:load 1:last_error 1:last_error 2:last_error 0:fail=801 1:last_error=801");
}

TEST_P(ModulesOn, WhatAPluginMadeOutlivesIt) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "the archive of a sanitizer build is not sealed, which can pin a plug-in";
#endif
  environment["GLIBC_TUNABLES"] = "glibc.malloc.perturb=85:glibc.malloc.tcache_count=0";
  expect("1:load 1:last_error 1:unload 0:fail=801 0:last_error=801");
  expect("1:load 1:create 1:fail=801 2:load 1:unload 2:use 2:last_error=801 2:unload 0:destroy");
}

TEST_P(ModulesOn, TheSharedLibraryTakesPartToo) {
  files[0] = built(is_windows ? "module_shared.dll" : "module_shared.so").make_preferred();
  expect("1:load 1:create 0:use 1:fail=801 0:last_error=801");
}

TEST_P(ModulesOnAGpu, AKernelIsLaunchedByAnyModule) {
  expect(
      "1:load 1:offer_kernel 0:launch 2:load 2:offer_kernel 0:launch 1:launch 2:launch "
      "0:offer_kernel 1:launch");
}

TEST_P(ModulesOnAGpu, OneModuleConfiguresALaunchAndTheKernelsOwnMakesIt) {
  expect("1:load 0:configure 1:launch_as_configured 1:launch_as_configured=52");
}

TEST_P(ModulesOnAGpu, AKernelGoesWithItsPluginAndNoOtherDoes) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "the archive of a sanitizer build is not sealed, which can pin a plug-in";
#endif
  expect(
      "1:load 2:load 2:offer_kernel 1:launch 1:unload 0:launch 2:unload 0:offer_kernel 0:launch");
  EXPECT_EQ(traced("add_module").size(), traced("remove_module").size());
}

INSTANTIATE_TEST_SUITE_P(Backends, ModulesOn, testing::Values("vendor", "builtin", "cpu"),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(Backends, ModulesOnAGpu, testing::Values("vendor", "builtin"),
                         [](const auto& test) { return test.param; });

TEST_F(Modules, MemoryAndStreamsOfTheCpuBackendCross) {
  environment["CUBLAS_LAZY_BACKEND"] = "cpu";
  expect("1:load 1:allocate 0:free 0:free=1 0:make_stream 1:wait");
}

TEST_F(Modules, TheCurrentDeviceIsOne) {
  environment["CUBLAS_LAZY_BACKEND"] = "builtin";
  set_driver(13000, "8.0,8.0");
  expect("1:load 1:use_device_1 0:device=1");
}

TEST_F(Modules, OneWithSettingsOfItsOwnKeepsItsChoice) {
  expect(concat("1:load 2:load 0:backend=", vendor, " 1:want_cpu 1:backend=", cpu,
                " 2:want_builtin 2:backend=", builtin, " 1:create 2:use=1"));
  expect(concat("1:load 1:want_cpu 1:backend=", cpu, " 0:backend=", vendor));
}

TEST_F(Modules, TheProgramsSettingsHoldForThoseThatHaveNone) {
  expect(concat("1:load 2:load 0:want_builtin 1:create 0:use 2:want_cpu 2:backend=", cpu));
}

TEST_F(Modules, ALaterOneFollowsToTheBuiltinBackendAndOneWarningServesAll) {
  environment["CUBLAS_LAZY_PATH"] = "default";
  // No installed kit fits, and nothing rules out the one that the plug-in brings along.
  environment["CUBLAS_LAZY_VERSION"] = "12.4.5";
  install_fake("12.4", scratch / "a");
  expect(concat("1:load 0:backend=", vendor));
  expect("0:create 1:load 1:use 1:destroy");
  environment["CUBLAS_LAZY_VERSION"] = "12.4.6";
  EXPECT_THAT(lines_of(expect("0:create 2:load 2:use").err),
              ElementsAre(HasSubstr("using the builtin")));
}

TEST_F(Modules, CopiesThatCannotShareAreNamedOnce) {
  environment["CUBLAS_LAZY_BACKEND"] = "builtin";
  pose_as_version(files[0], "9.9.9");
  const Outcome outcome = expect("1:load 2:load 0:create 2:use 1:use=1 1:backend=" + builtin);
  EXPECT_THAT(lines_of(outcome.err), ElementsAre(AllOf(HasSubstr(name + " holds cublas_lazy 9.9.9"),
                                                       HasSubstr("cannot share")),
                                                 HasSubstr("made by another library")));
}

TEST_F(Modules, LaunchAttributesReachTheDriver) {
  environment["CUBLAS_LAZY_BACKEND"] = "builtin";
  expect("0:offer_kernel 0:launch_with_attribute");
  EXPECT_THAT(traced("cuLaunchKernelEx"), SizeIs(1));
}

TEST_F(Modules, CallsAfterTheDriverHasShutDownSaySoOrNothing) {
  environment["CUBLAS_LAZY_BACKEND"] = "builtin";
  EXPECT_THAT(expect("0:create 0:allocate 0:shut_down 0:free=4 0:device=-1 0:destroy").err,
              IsEmpty());
  EXPECT_THAT(expect("0:create 0:shut_down 0:create=1").err, HasSubstr("the process is exiting"));
}

}  // namespace
}  // namespace cublas_lazy::test
