// The grammar of CUBLAS_LAZY_VERSION.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loader/base/version.hpp"

namespace cublas_lazy {

class VersionBounds {
 public:
  /// Reads clauses such as `12`, `>=11.11,<13`, `!=12.4` or `cuda11.8`.
  static std::optional<VersionBounds> parse(std::string_view text);

  /// Every comparison must hold, and one of the plain versions if there are any. A clause compares
  /// only the numbers it gives, so `<=12` allows 12.9.
  bool allows(const Version& cublas) const;

  /// Whether the bounds would allow this release if their numbers were a toolkit's.
  bool allows_as_toolkit(const Version& cublas) const;

  /// Whether a clause asks for this major by number, and not just by an open range.
  bool names_major(int major) const;

  std::string to_string() const;

 private:
  struct Comparison;
  struct Clause {
    const Comparison* comparison;
    bool is_toolkit;
    ParsedVersion bound;
  };

  static std::optional<Clause> take_clause(std::string_view& text);

  std::vector<Clause> clauses_;
};

}  // namespace cublas_lazy
