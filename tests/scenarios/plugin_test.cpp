// The archive inside plug-ins, several to a process. This also runs on Windows.
#include "loader/base/text.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class Plugins : public Node {
 protected:
  std::string copy_of(const char* plugin, const fs::path& folder) {
    const std::string name = concat(plugin, is_windows ? ".dll" : ".so");
    return copy_to(built(name), scratch / folder / name).make_preferred().string();
  }
};

TEST_F(Plugins, UseTheCopyThatTheirHostLoaded) {
  const fs::path host = install_fake("11.8", scratch / "host");
  install_fake("13.0", scratch / "plugin");
  const std::string lt = (host / (is_windows ? "cublasLt64_11.dll" : "libcublasLt.so.11")).string();
  const std::string blas = (host / (is_windows ? "cublas64_11.dll" : "libcublas.so.11")).string();
  const std::string plugin = "plugin:" + copy_of("plugin", "plugin");
  EXPECT_THAT(probe({plugin})["plugin"], StartsWith((scratch / "plugin").string()));
  EXPECT_THAT(probe({"load:" + lt, "load:" + blas, plugin})["plugin"], StartsWith(host.string()));
  EXPECT_THAT(libraries_loaded(), SizeIs(3)) << "the host's two, and the runtime beside them";
}

TEST_F(Plugins, TheSecondFollowsTheFirstSoThatHandlesCanCross) {
  const fs::path first = install_fake("11.8", scratch / "first");
  install_fake("13.0", scratch / "second");
  EXPECT_THAT(
      probe({"plugin:" + copy_of("plugin", "first"), "plugin:" + copy_of("plugin", "second")})
          .values(),
      Each(StartsWith(first.string())));
}

class Reloading : public Plugins, public testing::WithParamInterface<const char*> {};

TEST_P(Reloading, LeavesNothingBehindAndFreesNothingAtExit) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "the archive of a sanitizer build is not sealed, which can pin a plug-in";
#endif
  search({fake_kit("12.4")});
  environment["CUBLAS_LAZY_BACKEND"] = GetParam();
  environment["CUBLAS_LAZY_CPU_BLAS"] = "embedded";
  // Makes freed memory unusable.
  environment["GLIBC_TUNABLES"] = "glibc.malloc.perturb=85:glibc.malloc.tcache_count=0";
  const Outcome outcome =
      run(built("reload"), {copy_of("busy_plugin", "a"), copy_of("busy_plugin", "b")});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
  EXPECT_EQ(outcome["failures"], "0");
  EXPECT_EQ(outcome["still_loaded"], "0");
  // MinGW's thread library keeps its record of each thread that called.
  EXPECT_LE(std::stoi(outcome["bytes_lost_in_a_load"]), is_windows ? 4096 : 64);
}

INSTANTIATE_TEST_SUITE_P(Backends, Reloading, testing::Values("vendor", "cpu"));

}  // namespace
}  // namespace cublas_lazy::test
