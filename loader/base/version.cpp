#include "loader/base/version.hpp"

#include <array>

#include "loader/base/text.hpp"

namespace cublas_lazy {

std::optional<ParsedVersion> parse_version(std::string_view text) {
  constexpr size_t most_digits = 5;
  std::array<int, 4> numbers{};
  size_t count = 0;
  do {
    size_t digits = 0;
    while (digits < text.size() && is_digit(text[digits])) ++digits;
    if (digits == 0 || digits > most_digits || count == numbers.size()) return std::nullopt;
    for (const char digit : text.substr(0, digits)) {
      numbers[count] = numbers[count] * 10 + (digit - '0');
    }
    text.remove_prefix(digits);
    ++count;
  } while (consume(text, "."));
  if (!text.empty()) return std::nullopt;
  return ParsedVersion{{numbers[0], numbers[1], numbers[2]}, std::min(static_cast<int>(count), 3)};
}

std::string to_string(const Version& version, int parts) {
  std::string text = std::to_string(version.major);
  if (parts > 1) text += concat(".", version.minor);
  if (parts > 2) text += concat(".", version.patch);
  return text;
}

}  // namespace cublas_lazy
