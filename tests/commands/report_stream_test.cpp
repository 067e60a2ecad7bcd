// Finding reports in what launchers print.
#include "tools/cli/node/report_stream.hpp"

#include <random>

#include "tests/commands/command_node.hpp"
#include "tests/fuzz/report_properties.hpp"
#include "tests/support/damage.hpp"

namespace cublas_lazy::test {
namespace {

using testing::UnorderedElementsAre;

class Stream : public CommandNode {
 protected:
  /// The hosts of the reports, and then the causes of damage.
  static std::vector<std::string> found_in(const std::string& text, size_t piece_size = 1000) {
    std::vector<std::string> found;
    cli::ReportStream stream([&](const cli::SavedReport& report) { found.push_back(report.host); });
    for (size_t at = 0; at < text.size(); at += piece_size)
      stream.feed(std::string_view(text).substr(at, piece_size));
    stream.finish();
    for (const cli::Damage& damage : stream.damaged) found.push_back(damage.cause);
    return found;
  }

  std::string line_of(const std::string& host) { return lines_of(report_of(host)).at(0); }

  std::string changed(const char* key, const json& value) const {
    auto report = nlohmann::ordered_json::parse(a);
    report[key] = value;
    return report.dump() + "\n" + b;
  }

  const std::string a = line_of("a");
  const std::string b = line_of("b");
};

TEST_F(Stream, ReportsAreFoundInsideOtherJsonHoweverItIsLaidOut) {
  for (const int indent : {-1, 0, 2}) {
    // The first keeps the order of the keys, and the second sorts them.
    const auto kept =
        nlohmann::ordered_json::parse(concat(R"({"x":{"out":)", a, R"(},"y":[)", b, "]}"));
    for (const std::string& text : {kept.dump(indent), json::parse(kept.dump()).dump(indent)})
      EXPECT_THAT(found_in(text + "\n" + a), ElementsAre("a", "b", "a")) << indent;
  }
}

TEST_F(Stream, AWrapperMayBeLargerThanAnyReport) {
  json nodes;
  for (int node = 0; node < 200; ++node) nodes[std::to_string(node)] = json::parse(a);
  ASSERT_GT(nodes.dump(2).size(), cli::largest_report);
  EXPECT_THAT(found_in(nodes.dump(2)), AllOf(SizeIs(200), Each("a")));
}

TEST_F(Stream, ANestedReportThatCannotBeReadIsNamed) {
  json broken = json::parse(a);
  broken["host"] = 1;
  EXPECT_THAT(found_in(json({{"x", broken}}).dump(2) + "\n" + b),
              ElementsAre("b", HasSubstr("\"host\"")));
  EXPECT_THAT(found_in(json({{"stdout", a}}).dump(2) + "\n" + b),
              ElementsAre("b", HasSubstr("inside a JSON string")));
}

TEST_F(Stream, PrefixesBannersAndLineEndsArePassedOver) {
  for (const char* prefix : {"", " 12: ", "node-7.example: ", "[1,0]<stdout>:",
                             "[job@1,0]<stdout>: ", "[3] ", "\xef\xbb\xbf", "12:00 rank 3 | "}) {
    for (const char* end : {"\n", "\r\n", "\r\r\n"}) {
      const std::string text =
          concat("*** Welcome {to} \"the cluster", end, prefix, a, end,
                 "srun: error: task 1: Exited", end, R"({"other":"json"})", end, prefix, b);
      EXPECT_THAT(found_in(text, 7), ElementsAre("a", "b")) << prefix;
    }
  }
}

TEST_F(Stream, ReportsMayShareALineOrSpanMany) {
  EXPECT_THAT(found_in(a + b), ElementsAre("a", "b"));
  EXPECT_THAT(found_in(json::parse(a).dump(2) + "\n" + json::parse(b).dump(4)),
              ElementsAre("a", "b"));
}

TEST_F(Stream, LabelledPiecesAreJoinedHoweverTheyAreMixed) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::array<std::string_view, 2> rest{a, b};
    std::string text;
    while (!rest[0].empty() || !rest[1].empty()) {
      const size_t rank = random() % 2;
      const std::string_view piece = rest[rank].substr(0, 30 + random() % 1500);
      rest[rank].remove_prefix(piece.size());
      // mpirun tags within a line; srun ends the line.
      text += seed % 2 == 0 ? concat("[1,", rank, "]<stdout>:", piece)
                            : concat(rank, ": ", piece, "\n");
    }
    EXPECT_THAT(found_in(text), UnorderedElementsAre("a", "b")) << seed;
  }
}

TEST_F(Stream, WithoutLabelsOneMayInterruptAnotherButNoneIsMadeOfTwo) {
  EXPECT_THAT(found_in(a.substr(0, 500) + b + "\n" + a.substr(500)), ElementsAre("b", "a"));
  EXPECT_THAT(found_in(a.substr(0, 500) + b.substr(0, 500) + a.substr(500) + "\n" + b.substr(500)),
              AllOf(Not(IsEmpty()), Each(HasSubstr("mixed with another"))));
}

TEST_F(Stream, DamageIsNamedAndCostsOneReport) {
  EXPECT_THAT(found_in(changed("gpus", 3)), ElementsAre("b", HasSubstr("\"gpus\"")));
  EXPECT_THAT(found_in(changed("format_version", 2)),
              ElementsAre("b", HasSubstr("a newer cublas-lazy")));
  EXPECT_THAT(found_in(changed("advice", std::string(cli::largest_report, 'x'))),
              ElementsAre("b", HasSubstr("larger than 1 MiB")));
  EXPECT_THAT(
      found_in(a.substr(0, a.size() - 1) + ",\"deep\":" + std::string(1'000'000, '[') + "\n" + b),
      ElementsAre("b", HasSubstr("deeper than 32")));
  EXPECT_THAT(found_in(changed("a_later_key", {1, 2})), ElementsAre("a", "b"));
  json choice = json::parse(a)["cublas"];
  choice["functions"][0]["reason"] = "in /odd}]folder\\";
  EXPECT_THAT(found_in(changed("cublas", choice)), ElementsAre("a", "b"));
  EXPECT_THAT(found_in("nothing here\n"), ElementsAre("it holds no report"));
}

TEST_F(Stream, Utf16IsNamedAsTheCause) {
  std::string wide = "\xff\xfe";
  for (const char letter : a + "\r\n") wide += {letter, '\0'};
  EXPECT_THAT(found_in(wide), ElementsAre(HasSubstr("UTF-16")));
}

TEST_F(Stream, TooMuchOtherTextIsRefused) {
  cli::ReportStream stream([](const cli::SavedReport&) {});
  const std::string line = std::string(1 << 20, 'x') + "\n";
  for (int count = 0; count < 63; ++count) stream.feed(line);
  EXPECT_THROW(stream.feed(line + line), std::length_error);
}

TEST_F(Stream, MutatedInputKeepsTheProperties) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    std::mt19937 random(seed);
    EXPECT_EQ(broken_by_reports(mutated("0: " + a + "\n" + b, random)), "") << seed;
  }
}

}  // namespace
}  // namespace cublas_lazy::test
