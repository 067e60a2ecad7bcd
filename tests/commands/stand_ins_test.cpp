// The stand-ins beside the real libraries whose place they take.
#include <dlfcn.h>
#include <unistd.h>

#include <set>

#include "src/core/module.hpp"
#include "tests/commands/command_node.hpp"
#include "tests/support/this_build.hpp"
#include "tools/cli/program/outlook.hpp"

namespace cublas_lazy::test {
namespace {

class StandIns : public CommandNode {
 protected:
  void SetUp() override {
    if (!fs::exists(kits / own_kit))
      GTEST_SKIP() << "the real kits are not fetched; tools/test does that";
  }

  /// As "name@@version".
  std::set<std::string> exports_of(const fs::path& library) {
    const std::vector<std::string> lines = lines_of(
        run("/usr/bin/env", {"nm", "--dynamic", "--defined-only", "--format=just-symbols", library})
            .out);
    return {lines.begin(), lines.end()};
  }

  fs::path real(const fs::path& soname) const {
    for (const fs::path& file : fs::recursive_directory_iterator(kits / own_kit)) {
      if (file.filename() == soname) return file;
    }
    throw std::runtime_error("NVIDIA has no " + soname.string());
  }

  const fs::path kits = CUBLAS_LAZY_TEST_KITS;
};

TEST_F(StandIns, HaveNvidiasSonamesAndSymbolVersions) {
  for (const char* name : {"cublas", "cublasLt", "cudart"}) {
    const fs::path stand_in = *fs::directory_iterator(stand_ins / name);
    const std::set<std::string> ours = exports_of(stand_in);
    size_t shared = 0;
    for (const std::string& symbol : exports_of(real(stand_in.filename()))) {
      // No header gives its signature.
      if (starts_with(symbol, "__cudaRegisterUnifiedTable")) continue;
      const std::optional<FunctionId> id = find_function(symbol.substr(0, symbol.find('@')));
      const bool is_due =
          id ? function(*id).is_declared_in(headers_major) : starts_with(symbol, "__cudaRegister");
      EXPECT_TRUE(!is_due || ours.count(symbol) > 0) << symbol;
      shared += ours.count(symbol);
    }
    EXPECT_GT(shared, 30U) << name;
    EXPECT_THAT(ours, Each(testing::EndsWith(stand_in.filename())));
  }
}

TEST_F(StandIns, LeadToEveryRealRelease) {
  set_driver(13000, "7.5");
  add_nvml();
  for (const std::string kit : {"10.2", "11.2", "11.8", "12.4", "13.0"}) {
    search({kits / kit});
    const Outcome outcome = tool({"run", built("unmodified")});
    EXPECT_EQ(outcome["cublas"], kit.substr(0, 2)) << outcome.err;
    EXPECT_EQ(outcome["text"], "the resource allocation failed");
  }
}

TEST_F(StandIns, TheOneForLtLeadsAnUnforeseenRealCublasToItsOwn) {
  const Outcome alone = run(built("loads_by_name"), {real(own_cublas)});
  const Outcome outcome =
      tool({"run", "--method", "path", built("loads_by_name"), real(own_cublas)});
  EXPECT_EQ(outcome["cublas"], own_major) << outcome.out;
  EXPECT_EQ(outcome.out, alone.out);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(libraries_loaded(), IsEmpty()) << "the stand-ins must not have chosen anything";
}

// The call is made here, as a real cublasCreate gives up on the fake driver before it gets so far.
TEST_F(StandIns, TheOneForLtRefusesARealCublasThatComesAfterIt) {
  const fs::path stand_in = *fs::directory_iterator(stand_ins / "cublasLt");
  const auto start_lt = [&] {
    void* lt = dlopen(stand_in.c_str(), RTLD_NOW);
    return reinterpret_cast<int (*)()>(dlsym(lt, "cublasLtCtxInit"))();
  };
  constexpr int not_initialized = 1;
  EXPECT_EXIT(_exit(start_lt()), testing::ExitedWithCode(not_initialized),
              "a stand-in had taken the name of its Lt.*CUBLAS_LAZY_PATH");
}

TEST_F(StandIns, TheOneForLtHasAllThatARealCublasImports) {
  const std::set<std::string> ours = exports_of(*fs::directory_iterator(stand_ins / "cublasLt"));
  size_t count = 0;
  for (const std::string& symbol :
       lines_of(run("/usr/bin/env", {"nm", "--dynamic", "--undefined-only", "--format=just-symbols",
                                     real(own_cublas)})
                    .out)) {
    const size_t at = symbol.find("@libcublasLt");
    if (at == std::string::npos) continue;
    EXPECT_EQ(ours.count(std::string(symbol).insert(at, "@")), 1U) << symbol;
    ++count;
  }
  EXPECT_GT(count, 50U);
}

// `check` judges programs of every major by this, so each build checks it for its own.
TEST(CallerFor, IsWhatABuildWithThoseHeadersSaysOfItself) {
  const Caller own = describe_caller();
  const Caller derived = cli::caller_for(own.cublas_headers, own.runtime_headers, false);
  for (FunctionId id = 0; id < function_count(); ++id) {
    EXPECT_EQ(derived.linked[id], own.linked[id]) << function(id).name;
    if (!own.linked[id]) continue;
    EXPECT_EQ(derived.on_builtin[id], own.on_builtin[id]) << function(id).name;
    EXPECT_EQ(derived.on_vendor_handles[id], own.on_vendor_handles[id]) << function(id).name;
    EXPECT_EQ(derived.on_cpu[id], own.on_cpu[id]) << function(id).name;
  }
}

}  // namespace
}  // namespace cublas_lazy::test
