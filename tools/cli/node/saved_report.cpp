#include "tools/cli/node/saved_report.hpp"

#include <nlohmann/json.hpp>

#include "loader/base/text.hpp"
#include "loader/discover/discover.hpp"
#include "loader/facts/describe.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/report/report.hpp"
#include "src/core/module.hpp"
#include "tools/cli/node/this_node.hpp"

namespace cublas_lazy::cli {
namespace {

using nlohmann::json;

/// Null where the key is absent.
const json& member(const json& object, const char* key) {
  static const json null;
  const auto found = object.find(key);
  return found != object.end() ? *found : null;
}

const json& typed(const json& object, const char* key, json::value_t type, bool is_optional) {
  const json& value = member(object, key);
  if (value.type() == type || (is_optional && value.is_null())) return value;
  throw std::runtime_error(concat("its \"", key, "\" is missing or of the wrong type"));
}

const json& list_at(const json& object, const char* key) {
  return typed(object, key, json::value_t::array, true);
}

std::string text_at(const json& object, const char* key, bool is_optional = true) {
  const json& value = typed(object, key, json::value_t::string, is_optional);
  return value.is_null() ? "" : value.get<std::string>();
}

Version version_at(const json& object, const char* key) {
  const std::string text = text_at(object, key);
  const std::optional<ParsedVersion> parsed = parse_version(text);
  if (!parsed && !text.empty()) throw std::runtime_error(concat("its \"", key, "\" is no version"));
  return parsed ? parsed->version : Version{};
}

/// `last` also stands for a name that a later release may add.
template <class Enum>
Enum named(std::string_view name, Enum last) {
  int value = 0;
  while (value < static_cast<int>(last) && name_of(static_cast<Enum>(value)) != name) ++value;
  return static_cast<Enum>(value);
}

Driver driver_of(const json& report) {
  Driver driver;
  const json& saved = typed(report, "driver", json::value_t::object, true);
  if (saved.is_null()) return driver;
  driver.was_sought = driver.is_started = true;
  driver.path = text_at(saved, "path");
  driver.release_text = text_at(saved, "release");
  driver.release = version_at(saved, "release");
  driver.cuda = version_at(saved, "cuda");
  driver.jit_problem = text_at(saved, "jit_problem");
  const json& status = member(saved, "status");
  driver.status = status.is_number_integer() ? status.get<int>() : 0;
  for (const json& gpu : list_at(report, "gpus"))
    driver.gpus.push_back({text_at(gpu, "name"), version_at(gpu, "capability")});
  if (!member(report, "gpus").is_null()) driver.gpu_knowledge = GpuKnowledge::exact;
  return driver;
}

std::vector<Candidate> candidates_of(const json& report) {
  std::vector<Candidate> candidates;
  for (const json& saved : list_at(report, "candidates")) {
    Candidate& candidate = candidates.emplace_back();
    candidate.component =
        text_at(saved, "component", false) == "runtime" ? Component::runtime : Component::cublas;
    candidate.path = text_at(saved, "path");
    candidate.version = version_at(saved, "version");
    candidate.version_source = named(text_at(saved, "version_source"), VersionSource::library);
    candidate.origin = named(text_at(saved, "origin"), Origin::usual);
    const json& entry = typed(saved, "path_entry", json::value_t::number_unsigned, true);
    candidate.entry = entry.is_null() ? 0 : entry.get<size_t>();
    // The other causes follow from the facts.
    const Cause cause = named(text_at(saved, "cause"), Cause::lacks_required);
    if (cause <= Cause::outside_path)
      candidate.defect = {cause, cause == Cause::none ? "" : text_at(saved, "reason")};
  }
  mark_complete_runtimes(candidates);
  return candidates;
}

Settings settings_of(const json& report) {
  RawSettings raw;
  const json& saved = typed(report, "settings", json::value_t::object, true);
  for (const Variable variable :
       {Variable::backend, Variable::version, Variable::require, Variable::disable, Variable::tier})
    raw[variable] = text_at(saved, variable_names[static_cast<size_t>(variable)]);
  return settings_from(raw);
}

std::string driver_in_words(const Driver& driver) {
  if (!driver.was_sought) return "not sought";
  if (driver.path.empty()) return "none";
  const std::string cuda = "CUDA " + to_string(driver.cuda, 2);
  return driver.release_text.empty() ? cuda : concat(driver.release_text, " (", cuda, ")");
}

std::string gpus_in_words(const Driver& driver) {
  if (driver.gpu_knowledge == GpuKnowledge::unknown) return "unknown";
  std::map<std::string, int> counts;
  for (const Gpu& gpu : driver.gpus)
    ++counts[concat(gpu.name, " (", to_string(gpu.capability, 2), ")")];
  std::vector<std::string> kinds;
  kinds.reserve(counts.size());
  for (const auto& [kind, count] : counts) kinds.push_back(concat(count, " x ", kind));
  return kinds.empty() ? "none" : join(kinds, ", ");
}

std::string choice_in_words(const json& choice) {
  const std::string backend = text_at(choice, "backend", false);
  return backend == "vendor" ? text_at(choice, "version") : backend;
}

std::vector<std::string> problems_of(const json& report) {
  std::vector<std::string> problems;
  for (const char* key : {"cublas", "runtime"}) {
    const json& choice = member(report, key);
    const bool is_own = key == std::string_view("runtime") &&
                        member(member(report, "caller"), "keeps_own_runtime") == true;
    const std::string reason = text_at(choice, "reason");
    const bool is_problem = text_at(choice, "backend") != "vendor" && !is_own &&
                            !starts_with(reason, "CUBLAS_LAZY_BACKEND asks");
    // The runtime's reason mostly repeats that of cuBLAS.
    if (is_problem && problems.empty()) problems.push_back(reason);
  }
  for (const json& warning : list_at(report, "warnings")) {
    if (warning.is_string()) problems.push_back(warning.get<std::string>());
  }
  return problems;
}

/// These lists are most of a report's bytes, and follow from the versions. If a string in one
/// holds what ends it, the result is not JSON.
std::string without_function_groups(std::string_view text) {
  constexpr std::string_view start = "\"functions\":[{";
  std::string rest;
  for (size_t at = text.find(start); at != std::string_view::npos; at = text.find(start)) {
    rest += text.substr(0, at + start.size());
    text.remove_prefix(std::min(text.find("}]", at), text.size()));
  }
  return rest += text;
}

}  // namespace

std::optional<SavedReport> parse_report(std::string_view text) {
  json report = json::parse(without_function_groups(text), nullptr, false);
  if (report.is_discarded()) report = json::parse(text, nullptr, false);
  if (report.is_discarded() && text.find(report_format_name) != std::string_view::npos)
    throw std::runtime_error("it is not valid JSON");
  if (!report.is_object() || member(report, "format") != report_format_name) return std::nullopt;
  const json& format_version =
      typed(report, "format_version", json::value_t::number_unsigned, false);
  if (format_version > report_format_version) {
    throw std::runtime_error(concat("it is of format version ", format_version.dump(),
                                    ", which takes a newer cublas-lazy"));
  }
  SavedReport saved;
  saved.host = text_at(report, "host", false);
  saved.backend = text_at(report, "backend", false);
  saved.facts.settings = settings_of(report);
  saved.facts.driver = driver_of(report);
  saved.facts.candidates = candidates_of(report);
  saved.driver = driver_in_words(saved.facts.driver);
  saved.gpus = gpus_in_words(saved.facts.driver);
  saved.cublas = choice_in_words(typed(report, "cublas", json::value_t::object, false));
  saved.runtime = choice_in_words(typed(report, "runtime", json::value_t::object, false));
  saved.problems = problems_of(report);
  return saved;
}

std::string SavedReport::signature() const {
  std::string text =
      concat(driver, "\n", gpus, "\n", facts.driver.status, facts.driver.jit_problem);
  for (const std::string& value : facts.settings.raw.values) text += "\n" + value;
  for (const Candidate& candidate : facts.candidates) {
    text += concat("\n", name_of(candidate.component), to_string(candidate.version),
                   name_of(candidate.origin), name_of(candidate.defect.cause), candidate.entry,
                   candidate.is_complete ? "+" : "-");
  }
  return text;
}

Facts SavedReport::facts_with_exports() const {
  Facts whole = facts;
  whole.caller = describe_caller();
  for (Candidate& candidate : whole.candidates) {
    for (FunctionId id = 0; id < function_count(); ++id) {
      const Function& entry = function(id);
      candidate.exports[id] = entry.component() == candidate.component &&
                              entry.since <= candidate.version && candidate.version < entry.until;
    }
  }
  return whole;
}

}  // namespace cublas_lazy::cli
