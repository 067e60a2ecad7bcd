// Whole nodes as rows of a table.
#include <random>

#include "loader/base/text.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/discover/nvml.hpp"
#include "loader/report/report.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

Version version(std::string_view text) { return parse_version(text).value().version; }

/// `libraries` is a list such as "12.4.5/shipped 13.1.0 r13.0/lone | 11.4.1": "r" marks a runtime,
/// and "|" starts the next entry of the path.
Facts node(const std::string& driver_cuda, const std::string& gpus, const std::string& libraries,
           const std::string& settings = "") {
  Facts facts;
  facts.caller.cublas_headers = facts.caller.runtime_headers = {13, 0};
  facts.caller.linked.set();
  facts.driver.was_sought = true;
  facts.driver.path = "/lib/libcuda.so.1";
  facts.driver.cuda = version(driver_cuda);
  facts.driver.gpu_knowledge = GpuKnowledge::exact;
  for (const std::string_view gpu : split(gpus, " "))
    facts.driver.gpus.push_back({"Card", version(gpu)});

  RawSettings raw;
  for (const std::string_view setting : split(settings, " ")) {
    const size_t equals = setting.find('=');
    raw[find_variable(setting.substr(0, equals)).value()] = setting.substr(equals + 1);
  }
  facts.settings = parse_settings(raw, facts.caller.linked, "");

  size_t entry = 0;
  for (const std::string_view word : split(libraries, " ")) {
    if (word == "|") {
      ++entry;
      continue;
    }
    Candidate& candidate = facts.candidates.emplace_back();
    std::string_view number = word.substr(0, word.find('/'));
    candidate.component = consume(number, "r") ? Component::runtime : Component::cublas;
    candidate.path = word;
    candidate.entry = entry;
    candidate.version = version(number);
    candidate.version_source = VersionSource::file_name;
    candidate.origin = ends_with(word, "/shipped") ? Origin::shipped : Origin::system;
    candidate.is_loaded = ends_with(word, "/loaded");
    candidate.is_complete = !ends_with(word, "/lone");
    for (FunctionId id = 0; id < function_count(); ++id)
      candidate.exports[id] = function(id).since <= candidate.version;
  }
  return facts;
}

struct Row {
  const char* name;
  const char* driver_cuda;
  const char* gpus;
  const char* libraries;
  const char* settings;
  const char* chosen;
  const char* mentions;  ///< Somewhere in the report.
};

void PrintTo(const Row& row, std::ostream* out) { *out << row.name; }

constexpr const char* all = "10.2.2 11.4.1 11.11.3 12.4.5 12.9.1 13.1.0";

constexpr Row rows[] = {
    {"NewestThatFits", "13.0", "9.0", all, "", "13.1.0", "another is newer"},
    {"PatchedBeforeNewer", "13.0", "10.0", "12.9.1 12.8.5", "", "12.8.5", "another is patched"},
    {"PatchedOnHopperToo", "13.0", "9.0", "13.1.0 12.9.2 12.4.5", "", "12.9.2",
     "the newest patched release"},
    {"NewestAmongThePatched", "13.0", "10.0", "12.8.5 13.2.1 13.3.0 13.1.1", "", "13.3.0",
     "the newest that fits"},
    {"PatchOfNoConcernToTheCard", "13.0", "8.0", "12.9.1 12.8.5", "", "12.9.1", "another is newer"},
    {"PatchOfNoConcernToGeForce", "13.0", "12.0", "12.9.1 12.8.5", "", "12.9.1",
     "another is newer"},
    {"OneConcernedCardIsEnough", "13.0", "8.0 9.0", "12.9.1 12.8.5", "", "12.8.5",
     "another is patched"},
    {"PatchedThatDoesNotFit", "12.8", "10.0", "13.1.1 12.9.1", "", "12.9.1",
     "(CUB-9572): mended in cuBLAS 12.9.2"},
    {"UnpatchedButNamedFirst", "13.0", "10.0", "12.9.1 | 12.8.5", "", "12.9.1",
     "(5807900): mended in cuBLAS 12.9.2"},
    {"UnpatchedButLoaded", "13.0", "10.0", "12.9.1/loaded 12.8.5", "", "12.9.1/loaded",
     "already loaded"},
    {"FaultWithoutAFix", "13.4", "10.0", "13.8.0", "", "13.8.0", "(6798616): no fix is announced"},
    {"Driver515", "11.7", "8.0", "12.4.5 11.11.3 13.1.0", "", "11.11.3",
     "needs driver 525 or newer, this node has 515"},
    {"AnyMinorRunsOnItsMajorsDriver", "12.0", "8.6", all, "", "12.9.1", ""},
    {"Driver440", "10.2", "7.0", all, "", "10.2.2", ""},
    {"Driver418NeedsToolkit10_1", "10.1", "7.0", "10.2.2 10.2.1", "", "10.2.1", "needs driver 440"},
    {"TooOldToSupport", "13.0", "7.0", "10.0.130 9.2.148", "", "", "older than CUDA 10.1"},
    {"PascalUnderDriver580", "13.0", "6.1", "13.1.0 12.9.1", "", "12.9.1",
     "no longer supports GPU 0 (Card, capability 6.1)"},
    {"Volta", "13.0", "7.0", all, "", "12.9.1", ""},
    {"Turing", "13.0", "7.5", all, "", "13.1.0", ""},
    {"Kepler", "11.4", "3.5", all, "", "11.11.3", ""},
    {"FirstKepler", "11.4", "3.0", all, "", "10.2.2", ""},
    {"AdaRunsAmpereCode", "12.0", "8.9", "11.4.1", "", "11.4.1", ""},
    {"Blackwell", "12.8", "12.0", "12.4.5 | 12.9.1", "", "12.9.1", "no native code"},
    {"OneKitForAllGpus", "13.0", "9.0 6.1", "13.1.0 | 12.9.1", "", "12.9.1",
     "another serves more of the GPUs"},
    {"NoKitForAllGpus", "13.0", "12.0 6.1 12.0", "13.1.0 12.4.5", "", "13.1.0",
     "leaves out GPU 1 (Card, capability 6.1)"},
    {"HopperPassesOver11_2", "13.0", "9.0", "11.4.1", "", "", "compiling it can take minutes"},
    {"StrictModeWaitsFor11_2", "13.0", "9.0", "11.4.1", "backend=vendor", "11.4.1",
     "may wait minutes"},
    {"StrictModeStillPrefersNativeCode", "13.0", "9.0", "11.4.1 | 11.11.3", "backend=vendor",
     "11.11.3", ""},
    {"StrictModeCannotHelpAnOldCard", "13.0", "6.1", "13.1.0", "backend=vendor", "",
     "no longer supports"},
    {"PathOrderBeatsVersion", "13.0", "8.0", "11.4.1 | 13.1.0", "", "11.4.1",
     "earlier in CUBLAS_LAZY_PATH"},
    {"ShippedBeatsNewer", "13.0", "8.0", "13.1.0 11.11.3/shipped", "", "11.11.3/shipped",
     "shipped with the program"},
    {"LoadedBeatsShipped", "13.0", "8.0", "12.4.5/shipped 11.11.3/loaded", "", "11.11.3/loaded",
     "already loaded"},
    {"LoadedMustStillFit", "13.0", "6.1", "13.1.0/loaded 12.9.1", "", "12.9.1",
     "handles must not cross"},
    {"FutureMajorIsRefused", "14.0", "9.0", "14.0.0 13.1.0", "", "13.1.0",
     "CUBLAS_LAZY_VERSION=14"},
    {"AnOpenRangeDoesNotNameIt", "14.0", "9.0", "14.0.0 13.1.0", "version=>=12", "13.1.0", ""},
    {"FutureMajorByName", "14.0", "13.0", "14.0.0 13.1.0", "version=14", "14.0.0", ""},
    {"FutureMajorNeedsItsDriver", "13.2", "9.0", "14.0.0", "version=14", "",
     "needs a driver for CUDA 14"},
    {"FutureMinorIsFine", "13.0", "9.0", "13.40.0 13.1.0", "", "13.40.0", ""},
    {"ToolkitNumberMistaken", "13.0", "8.0", all, "version=11.8", "",
     "its toolkit is written cuda11.8"},
    {"RequiredFunction", "13.0", "7.0", "10.2.2 | 12.4.5", "require=cublasLtLoggerSetLevel",
     "12.4.5", "cuBLAS 11.2.0 (CUDA 11.0) has it"},
    {"RequiredAndBridged", "13.0", "7.0", "10.2.2 | 12.4.5", "require=cublasGemmEx_64", "10.2.2",
     ""},
    {"RequiredWithTheCallersAbi", "13.0", "7.0", "r10.2", "require=cudaImportExternalMemory", "",
     "its ABI in CUDA runtime 10"},
    {"RequiredButDisabled", "13.0", "8.0", all, "require=cublasSgemm disable=cublasSgemm", "",
     "CUBLAS_LAZY_DISABLE"},
    {"BuiltinAlone", "13.0", "8.0", all, "backend=builtin", "",
     "builtin kernels, because CUBLAS_LAZY_BACKEND asks"},
    {"BuiltinWhereNothingFits", "12.0", "9.0", "11.4.1 13.1.0", "", "",
     "builtin kernels of the hopper tier"},
    {"TheCpuBeforeBuiltin", "12.0", "9.0", "13.1.0", "backend=vendor,cpu,builtin", "",
     "Ready on the CPU"},
    {"RuntimeOfTheCallersMajor", "14.0", "8.0", "r14.0 r13.0 r12.9", "version=14", "r13.0",
     "the major that the program was built for"},
    {"RuntimeOfAnotherMajor", "12.4", "8.0", "r13.0 r11.8 r12.4", "", "r12.4", ""},
    {"RuntimeNeedsNoNativeCode", "13.0", "9.0", "r11.2", "", "r11.2", ""},
    {"RuntimeIgnoresCublasBounds", "13.0", "8.0", "r13.0 r11.8", "version=11", "r13.0", ""},
    {"CompleteInstallBeatsALoneRuntime", "13.0", "8.0", "r13.2/lone r13.0", "", "r13.0",
     "complete install"},
    {"ALoneRuntimeBeatsNone", "13.0", "8.0", "r12.4/lone", "", "r12.4/lone", ""},
};

using Selecting = testing::TestWithParam<Row>;

TEST_P(Selecting, Chooses) {
  const Row& row = GetParam();
  Report report;
  report.facts = node(row.driver_cuda, row.gpus, row.libraries, row.settings);
  report.selection = select(report.facts);
  const Candidate* chosen = report.chosen(report.facts.candidates[0].component);
  EXPECT_EQ(chosen != nullptr ? chosen->path : "", row.chosen) << to_text(report);
  EXPECT_THAT(to_text(report), HasSubstr(row.mentions));
}

INSTANTIATE_TEST_SUITE_P(Nodes, Selecting, testing::ValuesIn(rows));

TEST(Selection, OnSeededNodesEveryCandidateHasAReasonAndTheWinnerFits) {
  std::mt19937 random(4);
  const auto some_of = [&](const std::string& words, size_t most) {
    const std::vector<std::string_view> choices = split(words, " ");
    std::string chosen(choices[random() % choices.size()]);
    for (size_t more = random() % most; more > 0; --more)
      chosen += concat(" ", choices[random() % choices.size()]);
    return chosen;
  };
  for (int round = 0; round < 1000; ++round) {
    const Facts facts =
        node(some_of("10.1 10.2 11.4 12.2 13.0", 1), some_of("3.5 6.1 7.5 8.6 9.0 12.0", 3),
             some_of(concat(all, " 14.0.0 r10.2 r11.8 r12.4 r13.0 |"), 9),
             some_of("log=off backend=vendor,cpu", 1));
    const Selection selection = select(facts);
    ASSERT_EQ(selection.choices[0].backend == Backend::cpu,
              selection.choices[1].backend == Backend::cpu);
    ASSERT_TRUE(!selection.is_on_cpu() || contains(facts.settings.backends, Backend::cpu));
    for (size_t index = 0; index < facts.candidates.size(); ++index) {
      const Candidate& candidate = facts.candidates[index];
      const Verdict& verdict = selection.verdicts.at(index);
      ASSERT_NE(verdict.reason, "");
      ASSERT_EQ(verdict.standing == Standing::chosen,
                selection.choice(candidate.component).candidate == index);
      ASSERT_TRUE(verdict.standing == Standing::skipped ||
                  candidate.version.major <= facts.driver.cuda.major);
    }
  }
}

TEST(Catalog, KnowsWhichNamesChangedTheirMeaning) {
  const auto majors_for = [](const char* name, int caller) {
    std::string majors;
    for (int loaded = 10; loaded <= 14; ++loaded) {
      if (has_same_abi(find_function(name).value(), {caller}, {loaded}))
        majors += concat(loaded, " ");
    }
    return majors;
  };
  EXPECT_EQ(majors_for("cublasSgemm_v2", 13), "10 11 12 13 14 ");
  for (const char* name : {"cublasGemmEx", "cublasGemmBatchedEx", "cublasGemmStridedBatchedEx",
                           "cublasLtMatmulDescCreate"}) {
    EXPECT_EQ(majors_for(name, 12), "11 12 13 14 ") << name;
  }
  for (const char* name : {"cudaGetDeviceProperties", "cudaPointerGetAttributes", "cudaMemAdvise",
                           "cudaMemPrefetchAsync_ptsz", "cudaStreamGetCaptureInfo",
                           "cudaGraphAddNode", "cudaCreateTextureObject", "cudaMemcpyBatchAsync",
                           "cudaWaitExternalSemaphoresAsync", "cudaGetDriverEntryPoint"}) {
    EXPECT_EQ(majors_for(name, 13), "13 ") << name;
  }
  EXPECT_EQ(majors_for("cudaGraphInstantiate", 11), "10 11 ");
  EXPECT_EQ(majors_for("cudaFuncGetAttributes", 11), "11 ");
  EXPECT_EQ(majors_for("cublasLtMatmulPreferenceSetAttribute", 11), "11 ");

  // The struct is larger in 11.7 than in the releases around it.
  const FunctionId texture = find_function("cudaGetTextureObjectTextureDesc").value();
  EXPECT_TRUE(has_same_abi(texture, {11, 2}, {11, 0}));
  EXPECT_FALSE(has_same_abi(texture, {11, 2}, {11, 6}));
  EXPECT_FALSE(has_same_abi(texture, {11, 8}, {11, 7}));
}

TEST(VisibleGpus, AreExactOnlyWhereCudasOrderIsKnown) {
  const std::vector<InstalledGpu> mixed{{{"old", {6, 1}}, "GPU-aa"}, {{"new", {9, 0}}, "GPU-bb"}};
  const auto names = [&](const std::optional<std::string>& variable, bool in_bus_order = false) {
    const VisibleGpus visible = visible_gpus(mixed, variable, in_bus_order);
    std::string text = visible.knowledge == GpuKnowledge::exact ? "exactly" : "at most";
    for (const Gpu& gpu : visible.gpus) text += " " + gpu.name;
    return text;
  };
  EXPECT_EQ(names(std::nullopt), "exactly old new");
  EXPECT_EQ(names(""), "exactly");
  EXPECT_EQ(names("-1"), "exactly");
  EXPECT_EQ(names("GPU-b"), "exactly new");
  EXPECT_EQ(names("0", true), "exactly old");
  EXPECT_EQ(names("0"), "at most old new");
  EXPECT_EQ(names("MIG-cc"), "at most old new");
}

TEST(Selecting, Cuda11_0RunsOnTheDriverThatItShippedWith) {
  Facts facts = node("11.0", "8.0", "11.2.0 11.4.1 r11.0 r11.2");
  facts.driver.release = {450, 51, 6};
  const Selection selection = select(facts);
  EXPECT_EQ(selection.choice(Component::cublas).candidate, 0U);
  EXPECT_EQ(selection.choice(Component::runtime).candidate, 2U);
  EXPECT_THAT(selection.verdicts[1].reason, HasSubstr("needs driver 450.80"));
}

TEST(KnownFaults, APatchMendsItsOwnMinorAndTheLastOneAllThatFollow) {
  const auto has = [](const char* cublas, const char* capability, std::string_view id) {
    const auto faults = known_faults(version(cublas), {version(capability)});
    return std::any_of(faults.begin(), faults.end(), [&](auto* fault) { return fault->id == id; });
  };
  for (const char* sound : {"12.6.1", "12.8.5", "12.9.2", "13.1.1", "13.2.2", "13.3.0", "13.10.0"})
    EXPECT_FALSE(has(sound, "9.0", "CUB-9572")) << sound;
  for (const char* faulty : {"12.6.3", "12.8.4", "12.9.1", "13.0.2", "13.1.0", "13.2.1"})
    EXPECT_TRUE(has(faulty, "9.0", "CUB-9572")) << faulty;
  EXPECT_FALSE(has("12.9.1", "9.0", "5807900"));
  EXPECT_TRUE(has("13.5.1", "9.0", "6681084"));
  EXPECT_FALSE(has("13.4.2", "9.0", "6681084"));
}

}  // namespace
}  // namespace cublas_lazy::test
