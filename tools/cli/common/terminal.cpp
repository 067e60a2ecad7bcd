#include "tools/cli/common/terminal.hpp"

#include <cstdio>

#include "loader/os/os.hpp"
#include "tools/cli/common/system.hpp"

namespace cublas_lazy::cli {
namespace {

constexpr size_t label_width = 13;
constexpr size_t line_width = 100;
constexpr size_t widest_column = 48;

void print_line(const std::string& line) { std::puts(line.c_str()); }

std::string padding(size_t length, size_t width) {
  return std::string(width - std::min(length, width), ' ');
}

}  // namespace

bool uses_colour(const std::string& when) {
  if (when != "auto") return when == "always";
  return stdout_takes_colour() && os::environment("NO_COLOR").empty();
}

void Terminal::answer(std::string_view word, Colour colour, std::string_view rest) const {
  print_line(concat(paint(has_colour_, colour, word), printable(rest), "."));
}

void Terminal::heading(std::string_view title) const {
  print_line("\n" + paint(has_colour_, Colour::bold, title));
}

void Terminal::row(std::string_view label, Colour colour, std::string_view text) const {
  print_line(concat("  ", paint(has_colour_, colour, label), padding(label.size(), label_width),
                    printable(text)));
}

void Terminal::wrapped(const std::vector<std::string>& names) const {
  std::string line;
  for (const std::string& name : names) {
    line += concat(line.empty() ? "" : " ", name);
    if (&name != &names.back() && 2 + label_width + line.size() + (&name + 1)->size() < line_width)
      continue;
    print_line(padding(0, 2 + label_width) +
               paint(has_colour_, Colour::dim, std::exchange(line, {})));
  }
}

void Terminal::list(std::string_view title, const std::vector<std::string>& items) const {
  if (!items.empty()) heading(title);
  for (const std::string& item : items) print_line("  " + printable(item));
}

void Terminal::table(const std::vector<std::vector<std::string>>& rows) const {
  std::vector<size_t> widths(rows[0].size());
  for (const std::vector<std::string>& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] =
          std::max(widths[column], std::min(printable(row[column]).size(), widest_column));
  }
  print_line("");
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      line += "  " +
              paint(has_colour_, &row == rows.data() ? Colour::bold : Colour::plain, row[column]);
      if (column + 1 < row.size()) line += padding(printable(row[column]).size(), widths[column]);
    }
    print_line(line);
  }
}

}  // namespace cublas_lazy::cli
