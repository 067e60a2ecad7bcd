#include "tools/cli/node/this_node.hpp"

#include "loader/base/path.hpp"
#include "loader/discover/discover.hpp"
#include "loader/discover/driver_probe.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy::cli {
namespace {

Process process_of(const std::string& program, const Dependencies& dependencies) {
  Process process = Process::current();
  process.modules.clear();
  if (program.empty()) return process;
  for (const Binary& file : dependencies.files()) {
    const bool is_first = &file == dependencies.files().data();
    const bool needs_cuda =
        std::any_of(file.needed.begin(), file.needed.end(),
                    [](const std::string& name) { return known_library(name).has_value(); });
    if (!is_first && !needs_cuda && !file.note) continue;
    os::Module& module = process.modules.emplace_back();
    // A virtual environment's Python is a link that leads out of it.
    module.path = is_first ? program : file.path;
    module.run_paths = file.runpath.empty() ? file.rpath : file.runpath;
    module.has_rpath = file.runpath.empty();
    module.is_program = is_first;
    module.holds_this_code = true;
  }
  return process;
}

}  // namespace

Settings settings_from(const RawSettings& raw) {
  return parse_settings(raw, FunctionSet().set(), os::environment(home_variable));
}

Facts facts_of_this_node(const std::string& program, const Dependencies& dependencies) {
  Facts facts;
  facts.caller = describe_caller();
  RawSettings raw;
  for (size_t index = 0; index < variable_names.size(); ++index)
    raw.values[index] = os::environment(variable_names[index]);
  facts.settings = settings_from(raw);
  if (!may_use_gpu(facts)) return facts;
  const Process process = process_of(program, dependencies);
  facts.driver = find_driver(process, facts.settings);
  if (may_use(facts, Backend::vendor)) discover(process, facts);
  observe_gpus(process, facts.driver);
  if (facts.driver.gpu_knowledge != GpuKnowledge::exact) confirm_gpus(facts);

  // Its packages load these by themselves, and must not get another release's beside them.
  const std::string environment = os::real_path(parent_folder(parent_folder(program))) + "/lib";
  for (Candidate& candidate : facts.candidates) {
    if (name_starts_with(file_name(program), "python") && candidate.origin == Origin::environment &&
        starts_with(candidate.path, environment)) {
      candidate.origin = Origin::shipped;
    }
  }
  return facts;
}

void confirm_gpus(Facts& facts) { start_driver(Process::current(), facts.settings, facts.driver); }

}  // namespace cublas_lazy::cli
