#include "tools/cli/doctor/variables.hpp"

#include <numeric>
#include <utility>

#include "loader/base/platform.hpp"
#include "loader/base/text.hpp"
#include "loader/facts/settings.hpp"
#include "src/auditor/protocol.hpp"

namespace cublas_lazy::cli {
namespace {

/// The scripts and the auditor read these.
constexpr std::array<std::string_view, 4> other_names{
    "CUBLAS_LAZY_CACHE", "CUBLAS_LAZY_CUDA_INCLUDE", auditor::command_variable,
    auditor::stand_ins_variable};

/// Levenshtein's.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t replacing = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replacing, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> misspelled_variables(const std::vector<std::string>& names) {
  constexpr size_t most_slips = 2;
  std::vector<std::string> sentences;
  for (const std::string& name : names) {
    const std::string folded = lower(name);
    const auto distance = [&](const char* known) { return edit_distance(folded, lower(known)); };
    const char* nearest =
        *std::min_element(variable_names.begin(), variable_names.end(),
                          [&](const char* a, const char* b) { return distance(a) < distance(b); });
    const bool is_read =
        name == nearest || (is_windows && distance(nearest) == 0) || contains(other_names, name);
    const bool is_near = distance(nearest) <= most_slips;
    if (is_read || !(is_near || starts_with(folded, "cublas_lazy"))) continue;
    sentences.push_back(
        concat(name, " is set, but is no variable of cublas_lazy; ",
               is_near ? concat("the nearest is ", nearest)
                       : "they are " + join({variable_names.begin(), variable_names.end()}, ", ")));
  }
  return sentences;
}

}  // namespace cublas_lazy::cli
