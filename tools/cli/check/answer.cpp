#include "tools/cli/check/answer.hpp"

#include "loader/base/text.hpp"
#include "tools/cli/common/system.hpp"
#include "tools/cli/node/this_node.hpp"
#include "tools/cli/supply/supplier.hpp"

namespace cublas_lazy::cli {
namespace {

/// Follows the files as the loader would, and asks the supplier wherever the auditor would.
Answer rehearse(const std::string& file, const std::string& stand_ins, const Process& process) {
  Supplier supplier(file, stand_ins);
  Supplies supplies;
  Dependencies loaded(file, process, [&](const Request& request) {
    return (supplies[request.name] = supplier.supply(request)).path;
  });
  Needs needs = needs_of(loaded, process, true);
  for (const Use& use : needs.uses) {
    if (use.via == Via::named_in_code) loaded.open(use.user, use.name);
  }
  // NVIDIA's libraries open the driver by name.
  const auto real = std::find_if(supplies.begin(), supplies.end(),
                                 [](const auto& entry) { return entry.second.real.has_value(); });
  if (real != supplies.end() || needs.opens_driver)
    loaded.open(real != supplies.end() ? real->second.path : file, std::string(driver_soname));

  Facts node = supplier.node_for({{}, {file}, {}});
  confirm_gpus(node);
  Outlook outlook = outlook_of(needs, node, supplies);
  if (outlook.needs_run() && read_binary(file).interpreter.empty() && !loader_takes_an_auditor()) {
    needs.warnings.emplace_back(
        "with this glibc, run can only set search paths, which a library's DT_RPATH overrides");
  }
  return {std::move(needs), std::move(outlook)};
}

Answer answer_for_windows(const std::string& file, const Process& process) {
  const Dependencies dependencies(file, process);
  const Needs needs = needs_of(dependencies, process, true);
  Facts node = facts_of_this_node(process_of(file, dependencies));
  confirm_gpus(node);
  return {needs, outlook_of(needs, node, supplies_by_versions(needs, node, &dependencies))};
}

}  // namespace

Answer answer_for_this_node(const std::string& file, const std::string& stand_ins) {
  const Process process = Process::current();
  Answer answer = read_binary(file).is_pe ? answer_for_windows(file, process)
                                          : rehearse(file, stand_ins, process);
  std::vector<std::string> faults = answer.needs.damaged;
  if (!answer.needs.not_found.empty())
    faults.push_back(join(answer.needs.not_found, ", ") + " cannot be found");
  if (!answer.outlook.obstacle.empty()) faults.insert(faults.begin(), answer.outlook.obstacle);
  answer.outlook.obstacle = join(faults, "; ");
  return answer;
}

Answer answer_for_report(const std::string& file, const SavedReport& report) {
  const Process process = Process::current();
  const Needs needs = needs_of(Dependencies(file, process), process, true);
  const Facts node = report.facts_with_exports();
  return {needs, outlook_of(needs, node, supplies_by_versions(needs, node, nullptr))};
}

}  // namespace cublas_lazy::cli
