#include "loader/facts/version_bounds.hpp"

#include "loader/base/text.hpp"
#include "loader/catalog/toolkits.hpp"

namespace cublas_lazy {

struct VersionBounds::Comparison {
  std::string_view sign;
  bool allows_lower;
  bool allows_equal;
  bool allows_higher;

  bool is_plain() const { return !allows_lower && !allows_higher; }
};

std::optional<VersionBounds::Clause> VersionBounds::take_clause(std::string_view& text) {
  // Longer signs come first, and the empty one always matches.
  static constexpr Comparison comparisons[] = {
      {">=", false, true, true},  {"<=", true, true, false}, {"!=", true, false, true},
      {"==", false, true, false}, {">", false, false, true}, {"<", true, false, false},
      {"=", false, true, false},  {"", false, true, false},
  };
  const auto take = [&text](std::string_view word) {
    const bool found = consume(text, word);
    text = trim(text);
    return found;
  };

  bool is_toolkit = take("cuda-") || take("cuda");
  const Comparison* comparison = comparisons;
  while (!take(comparison->sign)) ++comparison;
  is_toolkit = is_toolkit || take("cuda-") || take("cuda");

  std::string_view number = text.substr(0, text.find_first_of(", \t\r\n"));
  text.remove_prefix(number.size());
  if (ends_with(number, ".x") || ends_with(number, ".*")) number.remove_suffix(2);
  std::optional<ParsedVersion> bound = parse_version(number);
  if (!bound) return std::nullopt;
  // A toolkit's update number cannot be told from its libraries.
  if (is_toolkit && bound->parts > 2) bound = ParsedVersion{bound->version.truncated(2), 2};
  return Clause{comparison, is_toolkit, *bound};
}

std::optional<VersionBounds> VersionBounds::parse(std::string_view text) {
  const std::string lowered = lower(text);
  VersionBounds bounds;
  for (std::string_view piece : split(lowered, ",")) {
    while (!(piece = trim(piece)).empty()) {
      const std::optional<Clause> clause = take_clause(piece);
      if (!clause) return std::nullopt;
      bounds.clauses_.push_back(*clause);
    }
  }
  return bounds;
}

bool VersionBounds::allows(const Version& cublas) const {
  bool has_plain = false;
  bool matches_plain = false;
  for (const auto& [comparison, is_toolkit, bound] : clauses_) {
    const Version version =
        (is_toolkit ? toolkit_of_cublas(cublas) : cublas).truncated(bound.parts);
    const bool holds = version < bound.version   ? comparison->allows_lower
                       : version > bound.version ? comparison->allows_higher
                                                 : comparison->allows_equal;
    if (comparison->is_plain()) {
      has_plain = true;
      matches_plain = matches_plain || holds;
    } else if (!holds) {
      return false;
    }
  }
  return matches_plain || !has_plain;
}

bool VersionBounds::allows_as_toolkit(const Version& cublas) const {
  VersionBounds as_toolkit = *this;
  for (Clause& clause : as_toolkit.clauses_) clause.is_toolkit = true;
  return as_toolkit.allows(cublas);
}

bool VersionBounds::names_major(int major) const {
  return std::any_of(clauses_.begin(), clauses_.end(), [major](const Clause& clause) {
    return clause.comparison->allows_equal && clause.bound.version.major == major;
  });
}

std::string VersionBounds::to_string() const {
  std::vector<std::string> pieces;
  pieces.reserve(clauses_.size());
  for (const auto& [comparison, is_toolkit, bound] : clauses_) {
    pieces.push_back(concat(comparison->is_plain() ? "" : comparison->sign,
                            is_toolkit ? "cuda" : "",
                            cublas_lazy::to_string(bound.version, bound.parts)));
  }
  return join(pieces, ",");
}

}  // namespace cublas_lazy
