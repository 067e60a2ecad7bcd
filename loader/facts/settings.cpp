#include "loader/facts/settings.hpp"

#include <utility>

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/os/os.hpp"

namespace cublas_lazy {
namespace {

template <class Value>
using Keyword = std::pair<std::string_view, Value>;

constexpr Keyword<Backend> backend_keywords[] = {
    {"vendor", Backend::vendor}, {"builtin", Backend::builtin}, {"cpu", Backend::cpu}};

constexpr Keyword<LogLevel> level_keywords[] = {
    {"trace", LogLevel::trace}, {"debug", LogLevel::debug},       {"info", LogLevel::info},
    {"warn", LogLevel::warn},   {"warning", LogLevel::warn},      {"error", LogLevel::error},
    {"err", LogLevel::error},   {"critical", LogLevel::critical}, {"off", LogLevel::off}};

constexpr Keyword<CpuBlas> cpu_blas_keywords[] = {{"auto", CpuBlas::automatic},
                                                  {"openblas", CpuBlas::openblas},
                                                  {"blis", CpuBlas::blis},
                                                  {"mkl", CpuBlas::mkl},
                                                  {"embedded", CpuBlas::embedded}};

constexpr Keyword<Tier> tier_keywords[] = {{"auto", Tier::hopper},   {"portable", Tier::portable},
                                           {"volta", Tier::volta},   {"turing", Tier::turing},
                                           {"tensor", Tier::tensor}, {"hopper", Tier::hopper}};

constexpr std::string_view word_separators = ",;: \t\r\n\"'";

std::string_view unquote(std::string_view text) {
  text = trim(text);
  const bool is_quoted = text.size() >= 2 && (text[0] == '"' || text[0] == '\'') &&
                         text.find(text[0], 1) == text.size() - 1;
  return is_quoted ? trim(text.substr(1, text.size() - 2)) : text;
}

class Parser {
 public:
  Parser(const RawSettings& raw, const FunctionSet& linked, std::string_view home)
      : linked_(linked), home_(home) {
    settings_.raw = raw;
  }

  Settings parse() && {
    std::vector<std::string>& errors = settings_.errors;
    std::vector<std::string>& warnings = settings_.warnings;
    if (start(Variable::path, errors)) read_path();
    if (start(Variable::backend, errors)) read_backends();
    if (start(Variable::version, errors)) read_version();
    if (start(Variable::require, errors)) settings_.required = read_functions(false);
    // One cluster-wide list may name functions that only some programs were built with.
    if (start(Variable::disable, warnings)) settings_.disabled = read_functions(true);
    if (start(Variable::log, warnings)) read_keyword(level_keywords, value_, settings_.log_level);
    if (start(Variable::log_file, warnings)) settings_.log_file = as_path(value_);
    if (start(Variable::report, warnings)) settings_.report_file = as_path(value_);
    if (start(Variable::cpu_blas, errors)) {
      read_keyword(cpu_blas_keywords, value_, settings_.cpu_blas);
    }
    if (start(Variable::tier, errors)) read_keyword(tier_keywords, value_, settings_.highest_tier);
    return std::move(settings_);
  }

 private:
  /// Makes `variable` the one being read; false if there is nothing to read.
  bool start(Variable variable, std::vector<std::string>& complaints) {
    name_ = variable_names[static_cast<size_t>(variable)];
    complaints_ = &complaints;
    std::string& text = settings_.raw[variable];
    if (text.size() > longest_setting) {
      complain("the value is longer than ", longest_setting, " bytes");
      text.resize(longest_setting);
      return false;
    }
    value_ = unquote(text);
    return !value_.empty();
  }

  template <class... Pieces>
  void complain(const Pieces&... pieces) {
    complaints_->push_back(concat(name_, ": ", pieces...));
  }

  std::vector<std::string_view> entries(std::string_view separators) {
    std::vector<std::string_view> found = split(value_, separators);
    if (found.size() <= most_list_entries) return found;
    complain("the list has more than ", most_list_entries, " entries");
    return {};
  }

  std::string as_path(std::string_view text) const {
    text = without_trailing_slashes(text);
    const bool in_home =
        !home_.empty() && starts_with(text, "~") && (text.size() == 1 || has_slash_at(text, 1));
    return in_home ? concat(without_trailing_slashes(home_), text.substr(1)) : std::string(text);
  }

  template <class Value, size_t count>
  bool read_keyword(const Keyword<Value> (&keywords)[count], std::string_view word, Value& value) {
    std::vector<std::string> accepted;
    for (const auto& [keyword, meaning] : keywords) {
      if (equal_ignoring_case(keyword, word)) {
        value = meaning;
        return true;
      }
      accepted.emplace_back(keyword);
    }
    complain(quote(word), " is not one of ", join(accepted, ", "));
    return false;
  }

  void read_path() {
    std::vector<std::string> path;
    for (std::string_view entry : entries(path_list_separator)) {
      entry = unquote(entry);
      if (entry.empty()) continue;
      // "default/" is a folder, and must stay one when it loses its slash.
      if (equal_ignoring_case(entry, automatic_search)) {
        path.emplace_back(automatic_search);
      } else {
        const std::string place = as_path(entry);
        path.push_back(place == automatic_search ? "./" + place : place);
      }
    }
    if (!path.empty()) settings_.path = std::move(path);
  }

  void read_backends() {
    std::vector<Backend> backends;
    for (const std::string_view word : entries(word_separators)) {
      Backend backend = Backend::none;
      if (!read_keyword(backend_keywords, word, backend)) return;
      if (!contains(backends, backend)) backends.push_back(backend);
    }
    if (!backends.empty()) settings_.backends = std::move(backends);
  }

  void read_version() {
    if (std::optional<VersionBounds> bounds = VersionBounds::parse(value_)) {
      settings_.version = std::move(*bounds);
    } else {
      complain(quote(value_),
               " is not a list of bounds such as 12, >=11.11,<13, !=12.4 or cuda11.8");
    }
  }

  FunctionSet read_functions(bool every_spelling) {
    FunctionSet functions;
    for (const std::string_view name : entries(word_separators)) {
      std::vector<FunctionId> ids = symbols_for(name, linked_);
      if (ids.empty()) {
        complain(quote(name), " is not a function that this program can call through cublas_lazy;",
                 " list names such as cublasSgemm,cudaMallocAsync");
      } else if (!every_spelling) {
        ids.resize(1);
      }
      for (const FunctionId id : ids) functions.set(id);
    }
    return functions;
  }

  const FunctionSet& linked_;
  std::string_view home_;
  Settings settings_;
  std::string_view name_;
  std::string_view value_;
  std::vector<std::string>* complaints_ = nullptr;
};

}  // namespace

std::string_view name_of(Backend backend) {
  for (const auto& [keyword, meaning] : backend_keywords) {
    if (meaning == backend) return keyword;
  }
  return "none";
}

std::optional<Variable> find_variable(std::string_view name) {
  for (size_t index = 0; index < variable_names.size(); ++index) {
    if (equal_ignoring_case(variable_names[index], trim(name)) ||
        equal_ignoring_case(variable_names[index], concat("CUBLAS_LAZY_", trim(name)))) {
      return static_cast<Variable>(index);
    }
  }
  return std::nullopt;
}

Settings parse_settings(const RawSettings& raw, const FunctionSet& linked, std::string_view home) {
  return Parser(raw, linked, home).parse();
}

}  // namespace cublas_lazy
