#include "tools/cli/fleet/cluster.hpp"

#include <stdexcept>

#include "loader/base/text.hpp"
#include "loader/catalog/known_faults.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/select/judge.hpp"
#include "tools/cli/program/outlook.hpp"

namespace cublas_lazy::cli {
namespace {

/// A patched one for each range of drivers and cards.
constexpr Version releases[] = {{10, 2, 1}, {10, 2, 2}, {11, 11, 3}, {12, 9, 2}, {13, 1, 1}};

bool suits_every_gpu(const Driver& driver, const Version& cublas) {
  Facts facts;
  facts.driver = driver;
  Candidate candidate;
  candidate.version = cublas;
  const Fit fit = judge(facts, candidate);
  return !fit.objection && fit.gpus_left_out.empty() &&
         patching_of(cublas, driver.capabilities()) != Patching::unpatched;
}

void narrow(std::optional<std::set<Version>>& common, const std::set<Version>& own,
            const Driver& driver) {
  std::set<Version> kept;
  for (const Version& version : common ? *common : own) {
    if (own.count(version) > 0 && suits_every_gpu(driver, version)) kept.insert(version);
  }
  common = std::move(kept);
}

std::optional<Version> newest(const std::optional<std::set<Version>>& versions) {
  return versions && !versions->empty() ? std::optional(*versions->rbegin()) : std::nullopt;
}

struct NumberedHost {
  std::string_view stem;
  std::string_view ending;
  size_t digits;
  uint64_t number;

  auto order() const { return std::tie(stem, ending, digits, number); }
};

/// The last number before the domain counts.
NumberedHost numbered(std::string_view host) {
  constexpr const char* digits = "0123456789";
  const size_t last = host.substr(0, host.find('.')).find_last_of(digits);
  if (last == std::string_view::npos) return {host, {}, 0, 0};
  const size_t first = host.find_last_not_of(digits, last) + 1;
  if (last - first >= 18) return {host, {}, 0, 0};
  const std::string number(host.substr(first, last + 1 - first));
  return {host.substr(0, first), host.substr(last + 1), number.size(), std::stoull(number)};
}

std::string number_text(const NumberedHost& host) {
  const std::string number = host.digits > 0 ? std::to_string(host.number) : "";
  return std::string(host.digits - number.size(), '0') + number;
}

using Hosts = std::vector<NumberedHost>::const_iterator;

std::string ranges_of(Hosts first, Hosts end) {
  std::vector<std::string> ranges;
  for (auto last = first; first != end; first = ++last) {
    // 9 is followed by 10, and 09 too.
    while (last + 1 != end && last[1].number == last->number + 1 &&
           (last[1].digits == last->digits || number_text(last[1])[0] != '0')) {
      ++last;
    }
    ranges.push_back(number_text(*first) + (last != first ? "-" + number_text(*last) : ""));
  }
  return join(ranges, ",");
}

}  // namespace

ProgramVerdict Cluster::judge_kind(const SavedReport& report) {
  const Driver& driver = report.facts.driver;
  if (driver_fault(driver).status == 0 && !driver.gpus.empty()) {
    std::set<Version> installed;
    for (const Candidate& candidate : report.facts.candidates) {
      if (candidate.component == Component::cublas && !candidate.defect)
        installed.insert(candidate.version);
    }
    narrow(installed_, installed, driver);
    narrow(installable_, {std::begin(releases), std::end(releases)}, driver);
  }
  if (program_ == nullptr) return {};
  const Facts node = report.facts_with_exports();
  const Outlook outlook =
      outlook_of(*program_, node, supplies_by_versions(*program_, node, nullptr));
  ProgramVerdict verdict{outlook.obstacle, outlook.needs_run(), {}};
  for (const UseOutlook& use : outlook.uses) {
    if (verdict.server.empty() || use.use.library == Library::blas) verdict.server = use.server;
  }
  return verdict;
}

void Cluster::keep(size_t bytes) {
  kept_bytes_ += bytes;
  if (kept_bytes_ <= most_kept_bytes) return;
  throw std::length_error(concat(
      "the input is refused: its warnings, reasons and names that differ between nodes exceed ",
      most_kept_bytes >> 20, " MiB"));
}

void Cluster::add(SavedReport report) {
  ++report_count_;
  const auto [kind, is_new] = by_signature_.try_emplace(report.signature());
  if (is_new) kind->second = judge_kind(report);
  const ProgramVerdict& program = kind->second;
  if (is_new) keep(kind->first.size() + program.obstacle.size());
  const std::string key =
      join({report.driver, report.gpus, report.cublas, report.runtime, join(report.problems, "\n"),
            program.obstacle, program.server, program.needs_run ? "run" : ""},
           "\t");
  Group& group = groups_[key];
  const bool is_first = group.hosts.empty();
  hosts_.insert(report.host);
  if (group.hosts.insert(report.host).second) keep(report.host.size());
  if (is_first) {
    keep(key.size() + report.backend.size() + report.problems.size() * sizeof(std::string));
    report.facts = Facts();
    group.example = std::move(report);
    group.program = program;
  }
  if (hosts_.size() > most_hosts || std::max(groups_.size(), by_signature_.size()) > most_kinds) {
    throw std::length_error(concat("the input is refused: it has more than ", most_hosts,
                                   " nodes or ", most_kinds, " kinds of node"));
  }
}

std::vector<const Group*> Cluster::groups() const {
  std::vector<const Group*> groups;
  groups.reserve(groups_.size());
  for (const auto& [key, group] : groups_) groups.push_back(&group);
  std::stable_sort(groups.begin(), groups.end(), [](const Group* a, const Group* b) {
    return a->hosts.size() > b->hosts.size();
  });
  return groups;
}

CommonCublas Cluster::common_cublas() const { return {newest(installed_), newest(installable_)}; }

std::string host_list(const std::set<std::string>& hosts) {
  std::vector<NumberedHost> sorted;
  sorted.reserve(hosts.size());
  for (const std::string& host : hosts) sorted.push_back(numbered(host));
  std::sort(sorted.begin(), sorted.end(),
            [](const auto& a, const auto& b) { return a.order() < b.order(); });
  std::vector<std::string> families;
  for (auto first = sorted.cbegin(); first != sorted.cend();) {
    const auto end = std::find_if(first + 1, sorted.cend(), [&](const NumberedHost& host) {
      return first->digits == 0 || host.stem != first->stem || host.ending != first->ending;
    });
    const std::string ranges = ranges_of(first, end);
    families.push_back(
        concat(first->stem, end == first + 1 ? ranges : "[" + ranges + "]", first->ending));
    first = end;
  }
  return join(families, ",");
}

}  // namespace cublas_lazy::cli
