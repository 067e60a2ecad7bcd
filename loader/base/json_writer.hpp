// Just enough to write the report on one line: a JSON library would grow every program we are in.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "loader/base/text.hpp"

namespace cublas_lazy::json {

/// A value in its written form.
struct Value {
  std::string text = "null";
};

using Member = std::pair<std::string_view, Value>;

/// Bytes that are not UTF-8 become U+FFFD.
Value string(std::string_view text);
Value object(const std::vector<Member>& members);

inline Value string_or_null(std::string_view text) { return text.empty() ? Value{} : string(text); }
inline Value number(int64_t value) { return {std::to_string(value)}; }
inline Value boolean(bool value) { return {value ? "true" : "false"}; }

template <class Range, class Convert>
Value array(const Range& range, Convert convert) {
  std::vector<std::string> items;
  items.reserve(range.size());
  for (const auto& item : range) items.push_back(convert(item).text);
  return {concat("[", join(items, ","), "]")};
}

}  // namespace cublas_lazy::json
