#include "loader/facts/settings.hpp"
#include "loader/base/file_pattern.hpp"

#include <random>

#include "loader/base/text.hpp"
#include "tests/fuzz/properties.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

Settings parse(Variable variable, const std::string& text) {
  RawSettings raw;
  raw[variable] = text;
  return parse_settings(raw, FunctionSet().set(), "/home/user/");
}

std::vector<std::string_view> names_in(const FunctionSet& set) {
  std::vector<std::string_view> names;
  for (const FunctionId id : members(set)) names.push_back(function(id).name);
  return names;
}

TEST(Settings, PathIsReadAsPeopleTypeIt) {
  const std::pair<std::string, std::vector<std::string>> cases[] = {
      {"", {"default"}},
      {" : :", {"default"}},
      {"/a//::/b c/ \r\n", {"/a", "/b c"}},
      {"\"/a:/b\"", {"/a", "/b"}},
      {"\"/a\":'/b'", {"/a", "/b"}},
      {"~:~/cuda/:~other:/", {"/home/user", "/home/user/cuda", "~other", "/"}},
      {"/a: Default :default/", {"/a", "default", "./default"}},
  };
  for (const auto& [text, entries] : cases)
    EXPECT_EQ(parse(Variable::path, text).path, entries) << text;
}

TEST(Settings, BackendsKeepTheirOrder) {
  EXPECT_THAT(parse(Variable::backend, "").backends,
              ElementsAre(Backend::vendor, Backend::builtin));
  EXPECT_THAT(parse(Variable::backend, " 'CPU, vendor;cpu' ").backends,
              ElementsAre(Backend::cpu, Backend::vendor));
  EXPECT_TRUE(parse(Variable::backend, "vendor,vendor,").is_strict());
}

TEST(Settings, VersionBoundsCompareOnlyTheNumbersGiven) {
  const std::array<Version, 5> releases{
      {{10, 2, 2}, {11, 4, 1}, {11, 11, 3}, {12, 4, 5}, {13, 1, 0}}};
  const std::pair<const char*, const char*> cases[] = {
      {"12", "...y."},           {"12.x", "...y."},          {"==12.4.5.8", "...y."},
      {">=11.11,<13", "..yy."},  {">= 11.11 < 13", "..yy."}, {"!=12.4", "yyy.y"},
      {"<=12", "yyyy."},         {">11", "...yy"},           {"11,13", ".yy.y"},
      {"11,13,!=11.4", "..y.y"}, {"11.8", "....."},          {"cuda11.8", "..y.."},
      {"CUDA 11.8.0", "..y.."},  {">=cuda11.2", ".yyyy"},    {"cuda<11.8", "yy..."},
      {"cuda-13.0", "....y"},
  };
  for (const auto& [text, expected] : cases) {
    const Settings settings = parse(Variable::version, text);
    std::string allowed;
    for (const Version& release : releases) allowed += settings.version.allows(release) ? 'y' : '.';
    EXPECT_EQ(allowed, expected) << text;
    EXPECT_THAT(settings.errors, IsEmpty()) << text;
  }
}

TEST(Settings, NonsenseNamesTheVariableAndWhatIsAccepted) {
  for (const char* text :
       {"latest", ">=", "12.", "1.2.3.4.5", "=>12", "99999999999", "12-13", "cuda"}) {
    EXPECT_THAT(parse(Variable::version, text).errors,
                ElementsAre(AllOf(StartsWith("CUBLAS_LAZY_VERSION"), HasSubstr("cuda11.8"))))
        << text;
  }
  EXPECT_THAT(parse(Variable::require, "sgemm").errors, ElementsAre(HasSubstr("cublasSgemm")));
  EXPECT_THAT(parse(Variable::cpu_blas, "atlas").errors,
              ElementsAre(HasSubstr("openblas, blis, mkl")));
}

TEST(Settings, HarmlessMistakesOnlyWarn) {
  for (const Variable variable : {Variable::log, Variable::disable}) {
    EXPECT_THAT(parse(variable, "loud").errors, IsEmpty());
    EXPECT_THAT(parse(variable, "loud").warnings, SizeIs(1));
  }
}

TEST(Settings, FunctionsGoByTheirNamesInSourceCode) {
  EXPECT_THAT(names_in(parse(Variable::require, "cublassgemm cublasDgemm_64,cudaMemcpy").required),
              ElementsAre("cublasDgemm_v2_64", "cublasSgemm_v2", "cudaMemcpy"));
  EXPECT_THAT(names_in(parse(Variable::disable, "cublasSgemm,cudaMemcpy").disabled),
              ElementsAre("cublasSgemm", "cublasSgemm_v2", "cudaMemcpy", "cudaMemcpy_ptds"));
}

TEST(Settings, SizeLimitsHold) {
  EXPECT_THAT(parse(Variable::path, std::string(longest_setting, 'a')).errors, IsEmpty());
  EXPECT_THAT(parse(Variable::path, std::string(longest_setting + 1, 'a')).errors,
              ElementsAre(HasSubstr("longer than")));
  EXPECT_THAT(
      parse(Variable::path, join(std::vector<std::string>(most_list_entries + 1, "/a"), ":"))
          .errors,
      ElementsAre(HasSubstr("more than 1024 entries")));
}

TEST(Settings, FilePatterns) {
  EXPECT_EQ(expand_file_pattern("/l/%h-%p.%%p%x%", 42, "node7"), "/l/node7-42.%p%x%");
}

TEST(Settings, KeepTheirPropertiesOnSeededText) {
  const std::vector<std::string> pieces{
      "vendor", "cpu", "default", "cuda", "12",   "11.8",         ".", ",",  ":",
      " ",      "\"",  "'",       "~",    "/",    ">=",           "<", "!=", "cublasSgemm",
      "_64",    "%p",  "\x1b",    "\xff", "\xc2", "\xe4\xb8\xad", "\\"};
  std::mt19937 random(3);
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (size_t count = random() % 7; count > 0; --count) text += pieces[random() % pieces.size()];
    ASSERT_EQ(broken_by_setting(text), "") << printable(text);
  }
}

}  // namespace
}  // namespace cublas_lazy::test
