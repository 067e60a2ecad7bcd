// libcublas and libcublasLt always come from one release, whatever else the process has.
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

using Pairing = Node;

std::string load(const fs::path& file) { return "load:" + file.string(); }

TEST_F(Pairing, AnotherLtOnTheLoaderPathIsNotUsed) {
  environment["LD_LIBRARY_PATH"] += ":" + fake_kit("11.2").string();
  search({fake_kit("11.8")});
  EXPECT_EQ(probe({"create", "version"})["version"], "11.11.3");
  EXPECT_THAT(libraries_loaded(),
              ElementsAre("libcublasLt.so.11.11.3.6", "libcublas.so.11.11.3.6"));
}

TEST_F(Pairing, ACublasWithoutItsLtIsSkipped) {
  environment["LD_LIBRARY_PATH"] += ":" + fake_kit("12.4").string();
  search({install_fake("12.4", scratch / "alone", "libcublas.")});
  EXPECT_THAT(probe({"create"}).err, HasSubstr("its libcublasLt.so.12 is not beside it"));
  EXPECT_THAT(libraries_loaded(), IsEmpty());
}

TEST_F(Pairing, AMixedFolderIsCaughtByNames) {
  search(
      {install_fake("12.9", install_fake("12.4", scratch / "mixed", "libcublas."), "libcublasLt")});
  EXPECT_THAT(probe({"create"}).err, HasSubstr("is of another release, 12.9.1"));
  EXPECT_THAT(libraries_loaded(), IsEmpty());
}

TEST_F(Pairing, AMixedFolderIsCaughtByExportsWhereNamesTellNothing) {
  copy_to(fake_kit("11.2") / "libcublas.so", scratch / "mixed/libcublas.so.11");
  copy_to(fake_kit("11.8") / "libcublasLt.so", scratch / "mixed/libcublasLt.so.11");
  search({scratch / "mixed"});
  EXPECT_THAT(probe({"create"}).err, HasSubstr("is of another release"));
  EXPECT_THAT(libraries_loaded(), IsEmpty());
}

TEST_F(Pairing, AMixedFolderThatOnlyLoadingRevealsIsClosed) {
  copy_to(fake_kit("12.4") / "libcublas.so", scratch / "mixed/libcublas.so.12");
  copy_to(fake_kit("12.9") / "libcublasLt.so", scratch / "mixed/libcublasLt.so.12");
  search({scratch / "mixed", fake_kit("12.4")});
  const Outcome outcome = probe({"create", "version"});
  EXPECT_EQ(outcome["version"], "12.4.5");
  EXPECT_THAT(outcome.err, HasSubstr("is of another release, 12.9.1"));
}

TEST_F(Pairing, ALoadedLtRulesOutOtherInstallsOfItsMajor) {
  search({fake_kit("11.8"), fake_kit("12.4")});
  const Outcome outcome =
      probe({load(fake_kit("11.2") / "libcublasLt.so.11"), "create", "version"});
  EXPECT_EQ(outcome["version"], "12.4.5");
  EXPECT_THAT(outcome.err, HasSubstr("already loaded another install's libcublasLt.so.11"));
}

TEST_F(Pairing, TheHostsCopyComesBeforeANewerOneEvenIfLoadedLate) {
  environment["CUDA_HOME"] = fake_kit("13.0");
  environment["CUBLAS_LAZY_VERSION"] = "11.11.3,13.1.0";
  const Outcome outcome = probe({"driver_version", load(fake_kit("11.8") / "libcublasLt.so.11"),
                                 load(fake_kit("11.8") / "libcublas.so.11"), "create", "version"});
  EXPECT_EQ(outcome["version"], "11.11.3");
  EXPECT_THAT(traced("cublasCreate_v2"), ElementsAre(StartsWith(fake_kit("11.8"))));
}

TEST_F(Pairing, UsingAnotherBesideTheHostsCopyWarnsAboutHandles) {
  search({fake_kit("12.4")});
  const Outcome outcome = probe({load(fake_kit("11.8") / "libcublasLt.so.11"),
                                 load(fake_kit("11.8") / "libcublas.so.11"), "create", "version"});
  EXPECT_EQ(outcome["version"], "12.4.5");
  EXPECT_THAT(outcome.err, HasSubstr("handles must not cross"));
}

}  // namespace
}  // namespace cublas_lazy::test
