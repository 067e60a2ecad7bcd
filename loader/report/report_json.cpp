// The report as JSON. docs/report.md is its specification; saved reports must stay readable.
#include "loader/base/json_writer.hpp"
#include "loader/facts/describe.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/os/os.hpp"
#include "loader/report/report.hpp"
#include "loader/select/own_backends.hpp"

namespace cublas_lazy {
namespace {

using json::Value;

std::string_view key_of(Component component) {
  return component == Component::cublas ? "cublas" : "runtime";
}

Value version_or_null(const Version& version, int parts) {
  return version.major == 0 ? Value{} : json::string(to_string(version, parts));
}

Value caller_json(const Caller& caller) {
  return json::object({{"cublas_headers", version_or_null(caller.cublas_headers, 3)},
                       {"runtime_headers", version_or_null(caller.runtime_headers, 2)},
                       {"keeps_own_runtime", json::boolean(caller.keeps_own_runtime)}});
}

Value settings_json(const Settings& settings) {
  std::vector<json::Member> members;
  for (size_t index = 0; index < variable_names.size(); ++index) {
    const std::string& value = settings.raw.values[index];
    if (!value.empty()) members.emplace_back(variable_names[index], json::string(value));
  }
  return json::object(members);
}

Value driver_json(const Driver& driver) {
  if (!driver.was_sought) return {};
  const DriverFault fault = driver_fault(driver);
  const auto skipped_json = [](const SkippedDriver& skipped) {
    return json::object({{"path", json::string(skipped.path)},
                         {"cause", json::string(name_of(skipped.objection.cause))},
                         {"reason", json::string(skipped.objection.reason)}});
  };
  return json::object({{"path", json::string_or_null(driver.path)},
                       {"release", json::string_or_null(driver.release_text)},
                       {"cuda", version_or_null(driver.cuda, 2)},
                       {"status", json::number(fault.status)},
                       {"problem", json::string_or_null(fault.cause)},
                       {"jit_problem", json::string_or_null(driver.jit_problem)},
                       {"skipped", json::array(driver.skipped, skipped_json)}});
}

Value gpus_json(const Facts& facts) {
  if (facts.driver.gpu_knowledge == GpuKnowledge::unknown) return {};
  return json::array(facts.driver.gpus, [&](const Gpu& gpu) {
    const std::optional<Tier> tier = tier_of(facts, gpu);
    return json::object({{"name", json::string(gpu.name)},
                         {"capability", version_or_null(gpu.capability, 2)},
                         {"builtin_tier", tier ? json::string(needs_of(*tier).name) : Value{}}});
  });
}

std::vector<json::Member> identity_of(const Candidate* candidate) {
  const Candidate none;
  const Candidate& library = candidate != nullptr ? *candidate : none;
  const bool is_dated = library.version_source != VersionSource::unknown;
  return {{"path", json::string_or_null(library.path)},
          {"lt_path", json::string_or_null(library.lt_path)},
          {"version", json::string_or_null(version_text(library))},
          {"version_source", json::string_or_null(name_of(library.version_source))},
          {"toolkit", is_dated ? version_or_null(toolkit_of(library), 2) : Value{}}};
}

Value candidates_json(const Report& report) {
  return json::array(report.facts.candidates, [&](const Candidate& candidate) {
    const Verdict& verdict = report.verdict(candidate);
    std::vector<json::Member> members = identity_of(&candidate);
    members.insert(members.begin(), {"component", json::string(key_of(candidate.component))});
    members.insert(members.end(),
                   {{"origin", json::string(name_of(candidate.origin))},
                    {"path_entry", json::number(static_cast<int64_t>(candidate.entry))},
                    {"verdict", json::string(name_of(verdict.standing))},
                    {"cause", json::string_or_null(name_of(verdict.cause))},
                    {"reason", json::string(verdict.reason)}});
    return json::object(members);
  });
}

Value group_json(const FunctionGroup& group, bool lists_names) {
  const auto name_json = [](FunctionId id) { return json::string(function(id).name); };
  return json::object({{"service", json::string(name_of(group.served.service))},
                       {"reason", json::string_or_null(group.served.reason)},
                       {"count", json::number(static_cast<int64_t>(group.functions.size()))},
                       {"names", lists_names ? json::array(group.functions, name_json) : Value{}}});
}

Value choice_json(const Report& report, Component component) {
  const Choice& choice = report.selection.choice(component);
  const Candidate* chosen = choice.backend == Backend::vendor ? report.chosen(component) : nullptr;
  const std::vector<FunctionGroup> groups = function_groups(report, component);
  // The largest group is "all the others", which keeps thousands of saved reports small.
  const auto largest = std::max_element(groups.begin(), groups.end(), [](auto& a, auto& b) {
    return a.functions.size() < b.functions.size();
  });
  std::vector<json::Member> members = identity_of(chosen);
  members.insert(members.begin(), {"backend", json::string(name_of(choice.backend))});
  members.insert(
      members.end(),
      {{"opened", json::boolean(chosen != nullptr && chosen->library != nullptr)},
       {"reason", json::string(chosen != nullptr ? report.verdict(*chosen).reason : choice.reason)},
       {"functions", json::array(groups, [&](const FunctionGroup& group) {
          return group_json(group, &group != &*largest);
        })}});
  return json::object(members);
}

Value known_faults_json(const Report& report) {
  return json::array(known_faults_of(report), [&](const KnownFault* fault) {
    const Version& version = report.chosen(Component::cublas)->version;
    return json::object(
        {{"id", json::string_or_null(fault->id)},
         {"what", json::string(fault->what)},
         {"is_certain", json::boolean(fault->is_first_stated)},
         {"fixed_in", version_or_null(fault->fix_for(version).value_or(Version{}), 3)}});
  });
}

Value tool_json(const Tool& tool) {
  return json::object({{"name", json::string(tool.name)},
                       {"path", json::string(tool.path)},
                       {"version", version_or_null(tool.version.value_or(Version{}), 2)}});
}

}  // namespace

std::string to_json(const Report& report) {
  const Facts& facts = report.facts;
  const Backend backend =
      report.is_available() ? report.selection.choice(Component::cublas).backend : Backend::none;
  const Value document = json::object({
      {"format", json::string("cublas_lazy.report")},
      {"format_version", json::number(report_format_version)},
      {"library_version", json::string(CUBLAS_LAZY_VERSION_STRING)},
      {"host", json::string(os::host_name())},
      {"pid", json::number(process_spoken_for())},
      {"available", json::boolean(report.is_available())},
      {"backend", json::string(name_of(backend))},
      {"caller", caller_json(facts.caller)},
      {"settings", settings_json(facts.settings)},
      {"driver", driver_json(facts.driver)},
      {"gpus", gpus_json(facts)},
      {"candidates", candidates_json(report)},
      {"cublas", choice_json(report, Component::cublas)},
      {"runtime", choice_json(report, Component::runtime)},
      {"known_faults", known_faults_json(report)},
      {"cpu_blas", json::string_or_null(report.cpu_blas)},
      {"tools", report.tools ? json::array(*report.tools, tool_json) : Value{}},
      {"errors", json::array(facts.settings.errors, json::string)},
      {"warnings", json::array(warnings_of(report), json::string)},
      {"advice", json::array(advice_for(report), json::string)},
      {"writer", json::string(concat(os::host_name(), ":", process_spoken_for()))},
  });
  return document.text + "\n";
}

}  // namespace cublas_lazy
