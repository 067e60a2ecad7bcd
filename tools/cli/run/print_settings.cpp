#include <cstdio>

#include "loader/base/json_writer.hpp"
#include "loader/base/platform.hpp"
#include "loader/base/text.hpp"
#include "tools/cli/run/run.hpp"

namespace cublas_lazy::cli {
namespace {

/// Between `quote`s, with `escape` for each of the letters in `special`.
std::string quoted(const std::string& text, char quote, std::string_view special,
                   std::string_view before, std::string_view after) {
  std::string result(1, quote);
  for (const char letter : text) {
    result += special.find(letter) == std::string_view::npos
                  ? std::string(1, letter)
                  : concat(before, std::string(1, letter), after);
  }
  return result + quote;
}

std::string line_for(const std::string& shell, const Setting& setting) {
  const auto& [name, value, is_list] = setting;
  if (shell == "tcl")
    return concat(is_list ? "prepend-path " : "setenv ", name, " ",
                  quoted(value, '"', "\"\\$[]", "\\", ""));
  if (shell == "lua")
    return concat(is_list ? "prepend_path(\"" : "setenv(\"", name, "\", ",
                  quoted(value, '"', "\"\\\n", "\\", ""), ")");
  if (shell == "powershell")
    return concat("$env:", name, " = ", quoted(value, '\'', "'", "'", ""),
                  is_list ? concat(" + '", path_list_separator, "' + $env:", name) : "");
  return concat("export ", name, "=", quoted(value, '\'', "'", "'\\", "'"),
                is_list ? concat("\"${", name, ":+:$", name, "}\"") : "");
}

}  // namespace

void print_settings(const RunSettings& settings, const RunOptions& options) {
  if (options.json) {
    std::vector<json::Member> variables;
    for (const Setting& setting : settings.variables())
      variables.emplace_back(setting.name, json::string(setting.value));
    std::puts(json::object({{"format", json::string("cublas_lazy.run")},
                            {"format_version", json::number(1)},
                            {"library_path", json::array(settings.library_path, json::string)},
                            {"preload", json::array(settings.preload, json::string)},
                            {"variables", json::object(variables)}})
                  .text.c_str());
    return;
  }
  for (const Setting& setting : settings.variables())
    std::puts(line_for(options.shell, setting).c_str());
}

}  // namespace cublas_lazy::cli
