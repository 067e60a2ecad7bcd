#pragma once

#include "loader/base/text.hpp"

namespace cublas_lazy {

enum class Colour { plain = 0, bold = 1, dim = 2, red = 31, green = 32, yellow = 33 };

/// The text is made printable either way.
inline std::string paint(bool has_colour, Colour colour, std::string_view text) {
  if (!has_colour || colour == Colour::plain) return printable(text);
  return concat("\x1b[", static_cast<int>(colour), "m", printable(text), "\x1b[0m");
}

}  // namespace cublas_lazy
