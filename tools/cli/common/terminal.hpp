// Text for people. Whatever comes from a file or a report is made printable on its way out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loader/base/colour.hpp"

namespace cublas_lazy::cli {

/// `when` is a value of --color.
bool uses_colour(const std::string& when);

class Terminal {
 public:
  explicit Terminal(const std::string& colour_when) : has_colour_(uses_colour(colour_when)) {}

  void answer(std::string_view word, Colour colour, std::string_view rest) const;
  void heading(std::string_view title) const;
  void row(std::string_view label, Colour colour, std::string_view text) const;
  /// Under a row, as many to a line as fit.
  void wrapped(const std::vector<std::string>& names) const;
  /// Nothing if it is empty.
  void list(std::string_view title, const std::vector<std::string>& items) const;
  /// The first row has the titles.
  void table(const std::vector<std::vector<std::string>>& rows) const;

 private:
  bool has_colour_;
};

}  // namespace cublas_lazy::cli
