#include "src/backends/gpu/launch/recency.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <vector>

namespace cublas_lazy::builtin {

std::optional<std::string> with_numbered_names(std::string_view by_recency) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  // The numbers of each class of names, with the most recent last.
  std::map<std::string_view, std::vector<size_t>> recent;
  std::string ptx;
  std::string_view rest = by_recency;
  for (size_t mark = 0; (mark = rest.find('#')) != std::string_view::npos;) {
    const std::string_view before = rest.substr(0, mark);
    std::vector<size_t>& numbers = recent[before.substr(before.find_last_not_of(letters) + 1)];
    rest.remove_prefix(mark + 1);
    size_t rank = 0;
    const char* end = std::from_chars(rest.data(), rest.data() + rest.size(), rank).ptr;
    if (end == rest.data()) numbers.push_back(numbers.size());
    if (rank >= numbers.size()) return std::nullopt;
    const auto later = numbers.end() - static_cast<ptrdiff_t>(rank);
    std::rotate(later - 1, later, numbers.end());
    ptx.append(before).append(std::to_string(numbers.back()));
    rest.remove_prefix(static_cast<size_t>(end - rest.data()));
  }
  return ptx.append(rest);
}

}  // namespace cublas_lazy::builtin
