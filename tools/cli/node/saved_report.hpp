// A node's report, read back. docs/report.md has its format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loader/facts/facts.hpp"

namespace cublas_lazy::cli {

struct SavedReport {
  std::string host;
  std::string driver;  ///< These four are in words for a table.
  std::string gpus;
  std::string cublas;
  std::string runtime;
  std::string backend;
  std::vector<std::string> problems;
  /// Without the libraries' exports, which take long to work out.
  Facts facts;

  /// The same for two reports from which any program would get the same.
  std::string signature() const;
  Facts facts_with_exports() const;
};

constexpr std::string_view report_format_name = "cublas_lazy.report";

/// Nothing for JSON of another kind. Throws std::runtime_error, with the cause, if it is damaged.
std::optional<SavedReport> parse_report(std::string_view text);

}  // namespace cublas_lazy::cli
