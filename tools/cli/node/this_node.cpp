#include "tools/cli/node/this_node.hpp"

#include "loader/base/path.hpp"
#include "loader/discover/discover.hpp"
#include "loader/discover/driver_probe.hpp"
#include "loader/report/announce.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy::cli {

Settings settings_from(const RawSettings& raw) {
  return parse_settings(raw, FunctionSet().set(), os::environment(home_variable));
}

Settings settings_of_this_process() {
  RawSettings raw;
  for (size_t index = 0; index < variable_names.size(); ++index)
    raw.values[index] = os::environment(variable_names[index]);
  return settings_from(raw);
}

os::Module module_of(const std::string& path) {
  const Binary& file = read_binary(path);
  os::Module module;
  module.path = path;
  module.soname = file.soname;
  module.needed = file.needed;
  module.run_paths = file.runpath.empty() ? file.rpath : file.runpath;
  module.has_rpath = file.runpath.empty();
  return module;
}

os::Module caller_of(const std::string& path) {
  os::Module module = module_of(path);
  module.soname.clear();
  module.holds_this_code = true;
  return module;
}

Process process_of(const std::string& program, const Dependencies& dependencies) {
  Process process = Process::current();
  process.modules.clear();
  if (program.empty()) return process;
  process.modules.emplace_back(caller_of(program)).is_program = true;
  for (const Binary& file : dependencies.files()) {
    const bool needs_cuda =
        std::any_of(file.needed.begin(), file.needed.end(),
                    [](const std::string& name) { return known_library(name).has_value(); });
    const bool is_root = &file == dependencies.files().data();
    if ((is_root || needs_cuda || file.note) && file.path != program && !file.is(Library::blas))
      process.modules.push_back(caller_of(file.path));
  }
  return process;
}

Driver driver_for(const Process& process, const Settings& settings, bool must_know_gpus) {
  Driver driver = find_driver(process, settings);
  if (must_know_gpus) observe_gpus(process, driver);
  // A GPU that NVML lists can still fail to start, and then the cpu backend steps in.
  const bool is_unsure =
      driver.gpu_knowledge != GpuKnowledge::exact || contains(settings.backends, Backend::cpu);
  if ((must_know_gpus && is_unsure) || has_other_driver(process, settings, driver))
    start_driver(process, settings, driver);
  // The program will not meet one that failed here.
  driver.name_holder.clear();
  return driver;
}

void add_candidates(const Process& process, Facts& facts) {
  if (!may_use(facts, Backend::vendor)) return;
  discover(process, facts);
  if (process.modules.empty() || !name_starts_with(file_name(process.modules[0].path), "python"))
    return;
  // Its packages load these by themselves, and must not get another release's beside them.
  const std::string environment =
      os::real_path(parent_folder(parent_folder(process.modules[0].path))) + "/lib";
  for (Candidate& candidate : facts.candidates) {
    if (candidate.origin == Origin::environment && starts_with(candidate.path, environment))
      candidate.origin = Origin::shipped;
  }
}

Facts facts_without_libraries(const Process& process, std::optional<Driver>& driver) {
  Facts facts;
  facts.caller = describe_caller();
  facts.settings = settings_of_this_process();
  if (!may_use_gpu(facts)) return facts;
  if (!driver) driver = driver_for(process, facts.settings, true);
  facts.driver = *driver;
  return facts;
}

Facts facts_of_this_node(const Process& process) {
  std::optional<Driver> driver;
  Facts facts = facts_without_libraries(process, driver);
  add_candidates(process, facts);
  return facts;
}

void save_choice_of(const Facts& node) {
  Report report;
  report.facts = node;
  report.selection = select(node);
  save_report(report);
}

void confirm_gpus(Facts& facts) { start_driver(Process::current(), facts.settings, facts.driver); }

}  // namespace cublas_lazy::cli
