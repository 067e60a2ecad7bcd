// Small string helpers. All are ASCII-only, so the program's locale cannot change a result.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cublas_lazy {

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

inline bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

inline void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

/// For exec. They point into `words`, and a null ends them.
inline std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(),
                 [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

/// Removes `prefix` from the front of `text` if it is there.
bool consume(std::string_view& text, std::string_view prefix);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);

/// The pieces between any of `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// The length of the well-formed UTF-8 character that `text` starts with, or 0.
size_t utf8_length(std::string_view text);

/// Escapes control characters and broken UTF-8, so that a file name cannot drive a terminal.
std::string printable(std::string_view text);

/// Quotes user input for a message, shortened if it is long.
std::string quote(std::string_view text);

namespace detail {
template <class Piece>
void append(std::string& text, const Piece& piece) {
  if constexpr (std::is_integral_v<Piece>) {
    text += std::to_string(piece);
  } else {
    text += piece;
  }
}
}  // namespace detail

/// Joins strings and whole numbers into one string.
template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  std::string text;
  (detail::append(text, pieces), ...);
  return text;
}

}  // namespace cublas_lazy
