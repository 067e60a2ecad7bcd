// Finds the reports in what a launcher printed.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/node/saved_report.hpp"

namespace cublas_lazy::cli {

// A report past one of these counts as damaged.
constexpr size_t largest_report = size_t{1} << 20;
constexpr int deepest_report = 32;
// Input past one of these is refused whole.
constexpr size_t longest_line = size_t{4} << 20;
constexpr size_t most_other_text = size_t{64} << 20;
constexpr size_t most_unfinished_text = size_t{64} << 20;
constexpr uint64_t most_input = uint64_t{2} << 30;
constexpr size_t most_damaged = 100'000;

struct Damage {
  std::string where;  ///< "nodes.txt:12 (node7)".
  std::string cause;
};

/// Throws std::length_error for input that is refused whole.
class ReportStream {
 public:
  explicit ReportStream(std::function<void(SavedReport)> on_report)
      : on_report_(std::move(on_report)) {}

  /// A file, each file of a folder, or with "-" the standard input.
  void read(const std::string& path);

  /// These two take the bytes of one source.
  void feed(std::string_view bytes);
  void finish();

  std::vector<Damage> damaged;

 private:
  /// A JSON object that has begun.
  struct Open {
    size_t line;
    std::string text{};  // NOLINT(readability-redundant-member-init): GCC warns without it.
    int depth = 0;
    bool is_in_string = false;
    bool is_escaped = false;
    /// Where the objects and arrays inside it have begun that are still open.
    std::vector<size_t> inner_starts{};  // NOLINT(readability-redundant-member-init)
    /// Of the inner object that the text ends with, if that may be a report.
    std::optional<size_t> nested_start{};  // NOLINT(readability-redundant-member-init)

    /// Takes bytes up to its end, or that of a nested report. Gives how many.
    size_t take(std::string_view bytes);
    /// Whether a brace would continue it.
    bool expects_more() const;
  };

  /// What has begun under one label. The last was the latest to begin, and gets what comes.
  using Channel = std::vector<Open>;

  void read_file(const std::string& path);
  void take_line(std::string_view line);
  void take_piece(std::string_view label, std::string_view piece);
  void go_on(Channel& channel, std::string_view& piece);
  void close(Channel& channel);
  void take_out_nested(Open& open);
  void deliver(SavedReport report);
  std::string place_of(size_t line, std::string_view text) const;
  void drop(Channel& channel, size_t index, const std::string& cause);
  void note_damage(std::string where, std::string cause);

  std::function<void(SavedReport)> on_report_;
  std::string source_;
  std::string line_;
  std::map<std::string, Channel, std::less<>> channels_;
  size_t line_number_ = 0;
  bool is_utf16_ = false;
  size_t found_in_source_ = 0;
  size_t other_bytes_ = 0;
  size_t unfinished_bytes_ = 0;
  uint64_t all_bytes_ = 0;
};

}  // namespace cublas_lazy::cli
