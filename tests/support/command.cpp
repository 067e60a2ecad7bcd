#include "tests/support/command.hpp"

#include "loader/base/text.hpp"

namespace cublas_lazy::test {

std::vector<std::string> lines_of(const std::string& text) {
  const std::vector<std::string_view> lines = split(text, "\r\n");
  return {lines.begin(), lines.end()};
}

std::vector<std::string> Outcome::values() const {
  std::vector<std::string> found = lines_of(out);
  for (std::string& line : found) line.erase(0, line.find('=') + 1);
  return found;
}

std::string Outcome::operator[](const std::string& name) const {
  for (const std::string& line : lines_of(out)) {
    if (starts_with(line, name + "=")) return line.substr(name.size() + 1);
  }
  return concat("no ", name, " in: ", out, err);
}

}  // namespace cublas_lazy::test
