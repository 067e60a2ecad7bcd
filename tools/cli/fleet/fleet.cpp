#include "tools/cli/fleet/fleet.hpp"

#include <cstdio>

#include "loader/base/json_writer.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/facts/describe.hpp"
#include "tools/cli/common/system.hpp"
#include "tools/cli/common/terminal.hpp"
#include "tools/cli/fleet/cluster.hpp"
#include "tools/cli/node/report_stream.hpp"
#include "tools/cli/program/find_program.hpp"

namespace cublas_lazy::cli {
namespace {

struct Digest {
  Cluster cluster;
  std::vector<Damage> damaged;
  std::string program;

  bool works_on(const Group& group) const {
    return program.empty() ? group.example.backend != "none" : group.program.obstacle.empty();
  }

  /// Those of which any report says no.
  size_t failing_hosts() const {
    std::set<std::string_view> failing;
    for (const Group* group : cluster.groups()) {
      if (!works_on(*group)) failing.insert(group->hosts.begin(), group->hosts.end());
    }
    return failing.size();
  }
};

std::string program_in_words(const ProgramVerdict& verdict) {
  if (!verdict.obstacle.empty()) return "no";
  return concat(verdict.needs_run ? "under run" : "yes",
                verdict.server.empty() ? "" : ", on " + verdict.server);
}

std::string common_in_words(const CommonCublas& common) {
  if (common.installed) {
    return concat(describe_release(Component::cublas, *common.installed),
                  " is on every node with a working GPU, and runs there: set CUBLAS_LAZY_VERSION=",
                  to_string(*common.installed));
  }
  if (!common.installable) return "No release runs on all of these drivers and GPUs";
  return concat("None that is installed and patched; ",
                describe_release(Component::cublas, *common.installable),
                " would run on every node with a working GPU");
}

void print_text(const Digest& digest, const FleetOptions& options) {
  const Terminal out(options.colour);
  const size_t hosts = digest.cluster.host_count();
  const size_t failing = digest.failing_hosts();
  const bool is_good = hosts > 0 && failing == 0 && digest.damaged.empty();
  out.answer(
      concat(hosts - failing, " of ", hosts, hosts == 1 ? " node " : " nodes "),
      is_good ? Colour::green : Colour::red,
      concat(digest.program.empty() ? "can compute" : "will run " + digest.program,
             digest.damaged.empty() ? "" : concat("; damaged reports: ", digest.damaged.size())));
  std::vector<std::vector<std::string>> rows{
      {"Group", "Nodes", "Driver", "GPUs", "cuBLAS", "Runtime", "Problems", "Program", "Hosts"}};
  std::vector<std::string> problems;
  for (const Group* group : digest.cluster.groups()) {
    const SavedReport& node = group->example;
    const std::string number = std::to_string(rows.size());
    std::vector<std::string> own = node.problems;
    if (!group->program.obstacle.empty() && !contains(own, group->program.obstacle))
      own.push_back(group->program.obstacle);
    for (const std::string& problem : own) problems.push_back(concat(number, ": ", problem));
    rows.push_back({number, std::to_string(group->hosts.size()), node.driver, node.gpus,
                    node.cublas, node.runtime, own.empty() ? "-" : std::to_string(own.size()),
                    program_in_words(group->program), host_list(group->hosts)});
  }
  for (std::vector<std::string>& row : rows) {
    if (digest.program.empty()) row.erase(row.end() - 2);
  }
  if (hosts > 0) out.table(rows);
  out.list("Problems, by group", problems);
  if (hosts > 0) out.list("One cuBLAS for all", {common_in_words(digest.cluster.common_cublas())});
  std::vector<std::string> damaged;
  damaged.reserve(digest.damaged.size());
  for (const auto& [where, cause] : digest.damaged) damaged.push_back(concat(where, ": ", cause));
  out.list("Damaged reports", damaged);
}

void print_json(const Digest& digest) {
  const auto group_json = [&](const Group* group) {
    const SavedReport& node = group->example;
    const json::Value program =
        json::object({{"runs", json::boolean(group->program.obstacle.empty())},
                      {"needs_run", json::boolean(group->program.needs_run)},
                      {"served_by", json::string_or_null(group->program.server)},
                      {"obstacle", json::string_or_null(group->program.obstacle)}});
    return json::object({{"hosts", json::array(group->hosts, json::string)},
                         {"host_list", json::string(host_list(group->hosts))},
                         {"driver", json::string(node.driver)},
                         {"gpus", json::string(node.gpus)},
                         {"backend", json::string(node.backend)},
                         {"cublas", json::string(node.cublas)},
                         {"runtime", json::string(node.runtime)},
                         {"problems", json::array(node.problems, json::string)},
                         {"program", digest.program.empty() ? json::Value{} : program}});
  };
  const auto damage_json = [](const Damage& damage) {
    return json::object(
        {{"where", json::string(damage.where)}, {"cause", json::string(damage.cause)}});
  };
  const auto version_json = [](const std::optional<Version>& version) {
    return version ? json::string(to_string(*version)) : json::Value{};
  };
  const auto count_json = [](size_t count) { return json::number(static_cast<int64_t>(count)); };
  const CommonCublas common = digest.cluster.common_cublas();
  const json::Value document = json::object(
      {{"format", json::string("cublas_lazy.fleet")},
       {"format_version", json::number(1)},
       {"reports", count_json(digest.cluster.report_count())},
       {"nodes", count_json(digest.cluster.host_count())},
       {"failing_nodes", count_json(digest.failing_hosts())},
       {"groups", json::array(digest.cluster.groups(), group_json)},
       {"common_cublas", json::object({{"installed", version_json(common.installed)},
                                       {"installable", version_json(common.installable)}})},
       {"damaged", json::array(digest.damaged, damage_json)}});
  std::puts(document.text.c_str());
}

}  // namespace

ExitCode fleet(const FleetOptions& options) {
  if (options.sources.empty() && stdin_is_terminal())
    throw UsageError("name files of reports, or pipe a launcher's output in; see fleet --help");
  Needs needs;
  if (!options.program.empty()) {
    const Process process = Process::current();
    needs = needs_of(Dependencies(file_to_check(options.program), process), process, true);
  }
  Digest digest{Cluster(options.program.empty() ? nullptr : &needs), {}, options.program};
  ReportStream stream([&](SavedReport report) { digest.cluster.add(std::move(report)); });
  for (const std::string& source :
       options.sources.empty() ? std::vector<std::string>{"-"} : options.sources)
    stream.read(source);
  digest.damaged = std::move(stream.damaged);
  options.json ? print_json(digest) : print_text(digest, options);
  return digest.cluster.host_count() > 0 && digest.failing_hosts() == 0 && digest.damaged.empty()
             ? exit_good
             : exit_no;
}

}  // namespace cublas_lazy::cli
