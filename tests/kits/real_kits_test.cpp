// NVIDIA's real releases under a fake driver: they are found, judged, loaded and asked, but with no
// GPU they compute nothing.
#include <nlohmann/json.hpp>

#include "loader/base/text.hpp"
#include "loader/discover/discover.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

using nlohmann::json;

struct Kit {
  std::string name;
  std::string cublas;
  std::string packed_versions;
};

void PrintTo(const Kit& kit, std::ostream* out) { *out << kit.name; }

class RealKits : public Node {
 protected:
  void SetUp() override {
    if (!fs::exists(kit("11.8")))
      GTEST_SKIP() << "the real kits are not fetched; tools/test does that";
    links_.emplace(kit("11.8").parent_path());
    add_nvml();
  }

  static fs::path kit(const std::string& name) { return fs::path(CUBLAS_LAZY_TEST_KITS) / name; }

  static fs::path file_of(const std::string& name, const std::string& stem) {
    for (const fs::path& file : fs::recursive_directory_iterator(kit(name))) {
      if (starts_with(file.filename().string(), stem + ".so") && fs::exists(file))
        return fs::canonical(file);
    }
    throw std::runtime_error(concat("no ", stem, " in kit ", name));
  }

  /// Puts a real file under another name, without copying hundreds of megabytes.
  fs::path place(const std::string& name, const std::string& stem, const fs::path& as) const {
    const fs::path target = *links_ / as;
    fs::create_directories(target.parent_path());
    fs::create_hard_link(file_of(name, stem), target);
    return target.parent_path();
  }

  /// Lets the automatic search meet these kits, in this order.
  void put_on_loader_path(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      environment["LD_LIBRARY_PATH"] += ":" + file_of(name, "libcublas").parent_path().string();
    }
  }

  json doctor() { return json::parse(run(built("cublas-lazy"), {"doctor", "--json"}).out); }

  std::optional<Scratch> links_;
};

class EachKit : public RealKits, public testing::WithParamInterface<Kit> {
 protected:
  EachKit() {
    set_driver(13000, "7.5");
    search({kit(GetParam().name)});
  }
};

TEST_P(EachKit, LoadsAndAnswersWithoutStartingCuda) {
  const Outcome outcome = probe({"version", "packed_versions", "status_text:7"});
  EXPECT_EQ(outcome["version"], GetParam().cublas);
  EXPECT_EQ(outcome["packed_versions"], GetParam().packed_versions);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(traced("cuInit"), IsEmpty());
}

TEST_P(EachKit, AGuessGivesTheSameAnswersAndCanBeOpenedAgain) {
  fs::remove(scratch / "driver/libnvidia-ml.so.1");
  const Outcome outcome = probe({"version", "packed_versions", "report"});
  EXPECT_EQ(outcome["version"], GetParam().cublas);
  EXPECT_EQ(outcome["packed_versions"], GetParam().packed_versions);
  EXPECT_EQ(json::parse(outcome["report"])["cublas"]["opened"], true);
}

TEST_P(EachKit, IsNamedByItsToolkit) {
  const json report = doctor();
  EXPECT_EQ(report["cublas"]["toolkit"], GetParam().name);
  EXPECT_EQ(report["runtime"]["version"], GetParam().name);
}

TEST_P(EachKit, WithBareNamesItsExportsNeverOverstateItsVersion) {
  place(GetParam().name, "libcublas", "bare/libcublas.so");
  Facts facts;
  facts.settings.path = {place(GetParam().name, "libcublasLt", "bare/libcublasLt.so")};
  discover(Process::current(), facts);
  ASSERT_THAT(facts.candidates, SizeIs(1));
  const Candidate& candidate = facts.candidates[0];
  const Version real = parse_version(GetParam().cublas).value().version;
  EXPECT_EQ(candidate.defect.reason, "");
  EXPECT_EQ(candidate.version_source, VersionSource::exports);
  EXPECT_EQ(candidate.version.major, real.major);
  EXPECT_LE(candidate.version, real);
  // What decides about GPUs is where 11.8 and 12.8 begin.
  EXPECT_EQ(candidate.version >= (Version{11, 11}), real >= (Version{11, 11}));
  EXPECT_EQ(candidate.version >= (Version{12, 8}), real >= (Version{12, 8}));
}

TEST_P(EachKit, NeverBindsToOurSymbols) {
  environment["LD_DEBUG"] = "bindings";
  for (const char* program : {"probe_shared", "probe_rdynamic"}) {
    size_t to_lt = 0;
    for (const std::string& line :
         lines_of(probe({"version", "runtime_version"}, built(program)).err)) {
      if (line.find("binding file " + kit(GetParam().name).string()) == std::string::npos) continue;
      if (line.find("symbol `cublas") == std::string::npos &&
          line.find("symbol `cuda") == std::string::npos)
        continue;
      EXPECT_THAT(line, HasSubstr(" to " + kit(GetParam().name).string()));
      to_lt += line.find("symbol `cublasLt") != std::string::npos ? 1U : 0U;
    }
    EXPECT_GT(to_lt, 3U) << program;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Releases, EachKit,
    testing::Values(Kit{"10.1", "10.2.1", "10201 10010"}, Kit{"10.2", "10.2.2", "10202 10020"},
                    Kit{"11.2", "11.4.1", "11401 11020"}, Kit{"11.8", "11.11.3", "111103 11080"},
                    Kit{"12.4", "12.4.5", "120405 12030"}, Kit{"12.9", "12.9.1", "120901 12080"},
                    Kit{"13.0", "13.1.0", "130100 13000"}, Kit{"13.5", "13.11.0", "131100 13000"}));

TEST_F(RealKits, OurStatusTextsAreTheLibrarysOwn) {
  search({kit("13.0")});
  std::vector<std::string> commands{"version"};
  for (int status = 0; status < 20; ++status) commands.push_back(concat("status_text:", status));
  const std::string native = probe(commands).out;
  environment["CUBLAS_LAZY_DISABLE"] = "cublasGetStatusName,cublasGetStatusString";
  EXPECT_EQ(probe(commands).out, native);
}

TEST_F(RealKits, Driver515Gets11_8) {
  put_on_loader_path({"13.0", "12.4", "11.2", "11.8"});
  set_driver(11070, "8.0");
  EXPECT_EQ(probe({"version"})["version"], "11.11.3");
}

TEST_F(RealKits, APascalCardGets12_9UnderDriver580) {
  put_on_loader_path({"13.0", "12.4", "12.9"});
  environment["CUBLAS_LAZY_VERSION"] = "13.1.0,12.9.1,12.4.5";
  set_driver(13000, "9.0,6.1");
  EXPECT_EQ(doctor()["cublas"]["version"], "12.9.1");
}

TEST_F(RealKits, AnOlderLtOnTheLoaderPathIsNotUsed) {
  put_on_loader_path({"11.2"});
  search({kit("11.8")});
  environment["LD_DEBUG"] = "files";
  const Outcome outcome = probe({"version"});
  EXPECT_EQ(outcome["version"], "11.11.3");
  EXPECT_THAT(outcome.err, Not(HasSubstr(kit("11.2"))));
}

TEST_F(RealKits, AnOlderCublasBesideANewerLtIsRefused) {
  place("11.2", "libcublas", "mixed/libcublas.so.11");
  search({place("11.8", "libcublasLt", "mixed/libcublasLt.so.11")});
  EXPECT_EQ(doctor()["candidates"][0]["cause"], "unmatched_lt");
}

TEST_F(RealKits, AKitRejectedAfterLoadingFreesItsSonameForTheNext) {
  place("12.9", "libcublas", "bare/libcublas.so.12");
  search({place("12.9", "libcublasLt", "bare/libcublasLt.so.12"), kit("12.4")});
  environment["CUBLAS_LAZY_VERSION"] = "!=12.9.1";
  EXPECT_EQ(probe({"version"})["version"], "12.4.5");
}

TEST_F(RealKits, Toolkit10_2HasItsCublasInTheSystemFolder) {
  const fs::path system = place("10.2", "libcublas", "usr/lib64/libcublas.so.10");
  place("10.2", "libcublasLt", "usr/lib64/libcublasLt.so.10");
  place("10.2", "libcudart", "usr/local/cuda-10.2/lib64/libcudart.so.10.2");
  Facts facts;
  discover({[](const char*) { return std::string(); }, {}, false, links_->path()}, facts);
  ASSERT_THAT(facts.candidates, SizeIs(2));
  EXPECT_EQ(facts.candidates[0].lt_path, system / "libcublasLt.so.10");
  EXPECT_EQ(facts.candidates[0].defect.reason, "");
  EXPECT_TRUE(facts.candidates[1].is_complete);

  environment["LD_LIBRARY_PATH"] += ":" + system.string();
  set_driver(10020, "7.0");
  EXPECT_EQ(probe({"version"})["version"], "10.2.2");
}

TEST_F(RealKits, WheelsAreFoundInTheActiveEnvironment) {
  fs::create_directories(scratch / "venv/lib/python3.12");
  fs::create_directory_symlink(kit("12.4"), scratch / "venv/lib/python3.12/site-packages");
  environment["VIRTUAL_ENV"] = scratch / "venv";
  environment["CUBLAS_LAZY_VERSION"] = "cuda12.4";
  EXPECT_EQ(doctor()["cublas"]["path"], file_of("12.4", "libcublas").string());
}

TEST_F(RealKits, TheRealStubIsSkippedWhereverItIsPut) {
  search({place("headers", "libcublas", "copied/libcublas.so.13"), kit("11.8")});
  const Outcome outcome = probe({"version"});
  EXPECT_EQ(outcome["version"], "11.11.3");
  EXPECT_THAT(outcome.err, HasSubstr("it is a stub"));
}

TEST_F(RealKits, ATruncatedLtIsSkippedInsteadOfKillingTheProcess) {
  const fs::path folder = place("10.2", "libcublas", "cut/libcublas.so.10");
  fs::resize_file(copy_to(file_of("10.2", "libcublasLt"), folder / "libcublasLt.so.10"),
                  20'000'000);
  search({folder, kit("11.8")});
  set_driver(13000, "7.5");
  const Outcome outcome = probe({"version"});
  EXPECT_EQ(outcome["version"], "11.11.3");
  EXPECT_THAT(outcome.err, HasSubstr("truncated"));
}

TEST_F(RealKits, Kit13RenamedTo12IsStill13) {
  place("13.0", "libcublas", "renamed/libcublas.so.12");
  search({place("13.0", "libcublasLt", "renamed/libcublasLt.so.12")});
  set_driver(12040, "8.0");
  EXPECT_EQ(doctor()["candidates"][0]["cause"], "driver_too_old");
}

}  // namespace
}  // namespace cublas_lazy::test
