// The manual's table of services, the C API and doctor, on each real release.
#include <cublas_lazy/cublas_lazy.h>
#include <fnmatch.h>

#include <nlohmann/json.hpp>
#include <set>

#include "loader/base/text.hpp"
#include "tests/support/node.hpp"
#include "tests/support/this_build.hpp"

namespace cublas_lazy::test {
namespace {

using nlohmann::json;
using Row = std::vector<std::string>;

/// The rows of the table under a heading, with its header first.
std::vector<Row> table_under(const std::string& heading) {
  std::vector<Row> rows;
  bool is_inside = false;
  for (const std::string& line :
       lines_of(read_file(fs::path(source_folder) / "docs/generated/services.md"))) {
    if (starts_with(line, "## ")) is_inside = line == "## " + heading;
    if (!is_inside || !starts_with(line, "| ")) continue;
    Row& row = rows.emplace_back();
    for (const std::string_view cell : split(line, "|")) row.emplace_back(trim(cell));
  }
  return rows;
}

std::string family_of(std::string name) {
  static const std::vector<Row> families = table_under("The families");
  if (ends_with(name, "_ptsz") || ends_with(name, "_ptds")) name.resize(name.size() - 5);
  for (size_t index = 1; index < families.size(); ++index) {
    for (const std::string_view pattern : split(families[index][1], "`, ")) {
      if (fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0) return families[index][0];
    }
  }
  return {};
}

std::string service_in(const json& report, const std::string& name) {
  std::string of_the_others;
  for (const json& group : report[starts_with(name, "cuda") ? "runtime" : "cublas"]["functions"]) {
    if (group["names"].is_null()) of_the_others = group["service"];
    if (contains(group["names"], name)) return group["service"];
  }
  return of_the_others;
}

class Services : public Node, public testing::WithParamInterface<const char*> {};

TEST_P(Services, TheManualTheCApiAndDoctorAgree) {
  const fs::path kit = fs::path(CUBLAS_LAZY_TEST_KITS) / GetParam();
  if (!fs::exists(kit)) GTEST_SKIP() << "the real kits are not fetched; tools/test does that";
  search({kit});
  set_driver(13000, "7.5");
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  const json report = json::parse(run(built("cublas-lazy"), {"doctor", "--json"}).out);
  const std::map<int, std::string> words = {{CUBLAS_LAZY_SERVICE_NATIVE, "native"},
                                            {CUBLAS_LAZY_SERVICE_ADAPTER, "adapter"},
                                            {CUBLAS_LAZY_SERVICE_FALLBACK, "fallback"},
                                            {CUBLAS_LAZY_SERVICE_MISSING, "missing"}};
  std::map<std::string, std::set<std::string>> found;
  const std::vector<std::string> lines = lines_of(run(built("call_everything"), {"only ask"}).out);
  ASSERT_GT(lines.size(), 1000U);
  for (const std::string& line : lines) {
    const std::string name = line.substr(0, line.find('='));
    const std::string& service = words.at(std::stoi(line.substr(name.size() + 1)));
    EXPECT_EQ(service_in(report, name), service) << name;
    found[family_of(name)].insert(service);
  }

  const std::string headers = report["caller"]["runtime_headers"];
  const std::vector<Row> table = table_under("Built with CUDA " + headers);
  if (table.empty()) GTEST_SKIP() << "the manual has no table for the headers of " << headers;
  const auto column = static_cast<size_t>(std::find(table[0].begin(), table[0].end(), GetParam()) -
                                          table[0].begin());
  std::map<std::string, std::set<std::string>> documented;
  for (size_t index = 1; index < table.size(); ++index) {
    for (const std::string_view word : split(table[index].at(column), ", ")) {
      documented[table[index][0]].emplace(word);
    }
  }
  EXPECT_EQ(found, documented);
}

INSTANTIATE_TEST_SUITE_P(Releases, Services,
                         testing::Values("10.1", "10.2", "11.2", "11.8", "12.4", "12.9", "13.0",
                                         "13.5"));

}  // namespace
}  // namespace cublas_lazy::test
