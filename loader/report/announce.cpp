#include "loader/report/announce.hpp"

#include "loader/base/file_pattern.hpp"
#include "loader/base/text.hpp"
#include "loader/facts/describe.hpp"
#include "loader/os/log.hpp"
#include "loader/os/os.hpp"
#include "loader/os/shared.hpp"

namespace cublas_lazy {
namespace {

/// Passing over other nodes' toolkits is routine. It is not routine to pass over what the user put
/// first, or a broken file that lies ahead of the choice.
bool is_surprising_skip(const Candidate& skipped, const Candidate& chosen) {
  return (skipped.origin == Origin::explicit_path && skipped.entry < chosen.entry) ||
         (skipped.defect && &skipped < &chosen) || skipped.defect.cause == Cause::failed_to_open;
}

void announce_candidates(const Report& report, Component component) {
  const Candidate* chosen = report.chosen(component);
  for (const Candidate& candidate : report.facts.candidates) {
    const Verdict& verdict = report.verdict(candidate);
    if (candidate.component != component || &candidate == chosen) continue;
    if (verdict.standing != Standing::skipped) {
      log_once(LogLevel::debug, concat("passed over ", describe(candidate), ": ", verdict.reason));
      continue;
    }
    // With nothing chosen, the one message about the failure gives these reasons.
    const bool is_warning = chosen != nullptr && is_surprising_skip(candidate, *chosen);
    log_once(is_warning ? LogLevel::warn : LogLevel::info,
             concat("skipped ", describe(candidate), ": ", verdict.reason));
  }
}

/// One message covers both components, whichever is used first.
void announce_builtin(const Report& report) {
  const Choice& cublas = report.selection.choice(Component::cublas);
  const Choice& runtime = report.selection.choice(Component::runtime);
  const bool computes = cublas.backend == Backend::builtin;
  const bool runs = runtime.backend == Backend::builtin;
  const char* what = !runs ? "kernels" : !computes ? "runtime" : "kernels and runtime";
  const bool is_asked_for = prefers(report.facts.settings, Backend::builtin, Backend::vendor);
  log_once(is_asked_for ? LogLevel::info : LogLevel::warn,
           concat("using the builtin ", what, ", because ", (computes ? cublas : runtime).reason));
}

}  // namespace

void announce(const Report& report, Component component) {
  const Facts& facts = report.facts;
  const Choice& choice = report.selection.choice(component);
  for (const std::string& warning : facts.settings.warnings) log_once(LogLevel::warn, warning);
  if (!facts.odds_with_other_copy.empty() && facts.settings.log_level <= LogLevel::warn &&
      is_first_to_tell_of_odds())
    log_once(LogLevel::warn, facts.odds_with_other_copy);
  for (const std::string& entry : facts.empty_entries) {
    log_once(choice.backend == Backend::vendor ? LogLevel::warn : LogLevel::info, entry);
  }
  for (const auto& [path, objection] : facts.driver.skipped) {
    log_once(facts.driver.path.empty() ? LogLevel::info : LogLevel::warn,
             concat("skipped ", path, ": ", objection.reason,
                    facts.driver.path.empty() ? "" : "; using " + facts.driver.path));
  }
  announce_candidates(report, component);

  if (const Candidate* chosen = report.chosen(component); choice.backend == Backend::vendor) {
    log_once(LogLevel::info, "using " + describe(*chosen));
  } else if (choice.backend == Backend::builtin) {
    announce_builtin(report);
  } else if (choice.backend == Backend::cpu) {
    log_once(may_use_gpu(facts) ? LogLevel::warn : LogLevel::info,
             concat("computing on the CPU with ", report.cpu_blas, ", because ", choice.reason));
  }
  for (const std::string& warning : choice.warnings) log_once(LogLevel::warn, warning);
}

void announce_failure(const Report& report, Component component) {
  const std::string& reason = report.selection.choice(component).reason;
  const std::vector<std::string> advice = advice_for(report);
  log_once(LogLevel::error, reason, concat(reason, ". ", join(advice, ". ")));
}

void save_report(const Report& report) {
  const std::string& pattern = report.facts.settings.report_file;
  if (pattern.empty()) return;
  const std::string path = expand_file_pattern(pattern, process_spoken_for(), os::host_name());
  const std::string error = os::replace_file(path, to_json(report));
  if (!error.empty()) {
    log_once(LogLevel::warn, concat("CUBLAS_LAZY_REPORT: cannot write ", path, ": ", error));
  }
}

}  // namespace cublas_lazy
