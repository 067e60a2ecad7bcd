#include "loader/report/report.hpp"

#include "loader/base/platform.hpp"
#include "loader/base/text.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/facts/describe.hpp"
#include "loader/facts/driver_status.hpp"

namespace cublas_lazy {
namespace {

std::vector<std::string> tool_mismatches(const Report& report) {
  std::vector<std::string> found;
  if (!report.tools) return found;
  const bool has_runtime = report.selection.choice(Component::runtime).backend == Backend::vendor;
  const Candidate* runtime = has_runtime ? report.chosen(Component::runtime) : nullptr;
  const Version& driver = report.facts.driver.cuda;
  const auto name = [](const Tool& tool) {
    return concat(tool.name, " ", to_string(tool.version.value_or(Version{}), 2), " (", tool.path,
                  ")");
  };
  const Tool* first = nullptr;
  for (const Tool& tool : *report.tools) {
    if (!tool.version) continue;
    if (first != nullptr && first->version == tool.version) continue;
    if (first == nullptr) first = &tool;
    if (first != &tool) {
      found.push_back(concat(name(tool), " does not match ", name(*first),
                             "; device code can fail with unresolved externs"));
    } else if (runtime != nullptr && runtime->version != *tool.version) {
      found.push_back(concat(name(tool), " does not match ", describe(*runtime),
                             "; that matters only to programs with kernels of their own"));
    } else if (driver.major != 0 && driver < *tool.version) {
      found.push_back(concat(name(tool), " is newer than the driver (CUDA ", to_string(driver, 2),
                             "), which cannot compile its PTX"));
    }
  }
  return found;
}

/// The wheels of the newest toolkit that this node can run natively.
std::string wheels_for(const Driver& driver) {
  constexpr std::pair<Version, const char*> kits[] = {
      {{13, 0}, "nvidia-cublas nvidia-cuda-runtime"},
      {{12, 9}, "nvidia-cublas-cu12 nvidia-cuda-runtime-cu12"},
      {{11, 8}, "nvidia-cublas-cu11 nvidia-cuda-runtime-cu11"}};
  for (const auto& kit : kits) {
    const auto is_native = [&](const Gpu& gpu) {
      return gpu_support(kit.first, gpu.capability) == GpuSupport::native;
    };
    if (driver_need(kit.first).cuda <= driver.cuda &&
        std::all_of(driver.gpus.begin(), driver.gpus.end(), is_native)) {
      return concat("Install CUDA ", to_string(kit.first, 2),
                    ", or in the active Python environment: pip install ", kit.second);
    }
  }
  return {};
}

bool any_skipped_for(const Report& report, Cause cause) {
  const std::vector<Verdict>& verdicts = report.selection.verdicts;
  return std::any_of(verdicts.begin(), verdicts.end(),
                     [cause](const Verdict& verdict) { return verdict.cause == cause; });
}

std::vector<std::string> advice_for_libraries(const Report& report) {
  std::vector<std::string> advice;
  const auto add_if = [&advice](bool applies, const std::string& text) {
    if (applies) advice.push_back(text);
  };
  const std::string wheels = wheels_for(report.facts.driver);
  add_if(any_skipped_for(report, Cause::excluded_version), "Widen or unset CUBLAS_LAZY_VERSION");
  add_if(report.facts.settings.required.any(),
         "Install a release that has every function in CUBLAS_LAZY_REQUIRE");
  add_if(!contains(report.facts.settings.path, automatic_search),
         concat("Correct CUBLAS_LAZY_PATH, or end it with ", path_list_separator,
                "default to search the usual places too"));
  add_if(!wheels.empty(), wheels);
  add_if(any_skipped_for(report, Cause::driver_too_old), "Upgrade the driver");
  add_if(any_skipped_for(report, Cause::no_native_code),
         "Set CUBLAS_LAZY_BACKEND=vendor to wait while the driver compiles an older cuBLAS");
  add_if(contains(report.facts.settings.path, automatic_search),
         "If a toolkit is installed in an unusual place, name it in CUBLAS_LAZY_PATH");
  return advice;
}

}  // namespace

const Candidate* Report::chosen(Component component) const {
  const std::optional<size_t>& index = selection.choice(component).candidate;
  return index ? &facts.candidates[*index] : nullptr;
}

const Choice* Report::failed_choice() const { return selection.failed_choice(facts.caller); }

std::vector<std::string> warnings_of(const Report& report) {
  std::vector<std::string> warnings = report.facts.settings.warnings;
  append(warnings, report.facts.empty_entries);
  if (!report.facts.odds_with_other_copy.empty())
    warnings.push_back(report.facts.odds_with_other_copy);
  for (const Choice& choice : report.selection.choices) append(warnings, choice.warnings);
  append(warnings, tool_mismatches(report));
  return warnings;
}

std::vector<const KnownFault*> known_faults_of(const Report& report) {
  if (report.selection.choice(Component::cublas).backend != Backend::vendor) return {};
  return known_faults(report.chosen(Component::cublas)->version,
                      report.facts.driver.capabilities());
}

std::vector<std::string> advice_for(const Report& report) {
  const Settings& settings = report.facts.settings;
  if (!settings.errors.empty()) return {"Correct or unset the variable that the message names"};

  std::vector<std::string> advice;
  const DriverFault fault = driver_fault(report.facts.driver);
  const bool lacks_vendor =
      !report.is_available() || report.selection.choice(Component::cublas).is_ours();
  if (!may_use_gpu(report.facts) ||
      (fault.status == 0 && !may_use(report.facts, Backend::vendor))) {
    if (!report.is_available())
      advice.emplace_back("Add vendor to CUBLAS_LAZY_BACKEND, or unset it");
  } else if (fault.status != 0) {
    advice.push_back(fault.advice);
  } else if (lacks_vendor &&
             !(report.is_available() && prefers(settings, Backend::builtin, Backend::vendor))) {
    advice = advice_for_libraries(report);
  }
  if (!report.is_available() && !report.facts.driver.jit_problem.empty()) {
    advice.insert(
        advice.begin(),
        "Let the driver compile PTX: unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT, and "
        "give a container the driver's ptxjitcompiler library");
  }
  if (!report.is_available() && !report.facts.caller.keeps_own_runtime &&
      !contains(settings.backends, Backend::cpu)) {
    advice.emplace_back(
        "To compute on the CPU instead, set CUBLAS_LAZY_BACKEND=vendor,builtin,cpu");
  }
  if (!tool_mismatches(report).empty()) {
    advice.emplace_back("To compile kernels here, put the bin folder of one toolkit first on PATH");
  }
  return advice;
}

std::vector<FunctionGroup> function_groups(const Report& report, Component component) {
  std::vector<FunctionGroup> groups;
  for (const FunctionId id : members(report.facts.caller.linked)) {
    if (function(id).component() != component) continue;
    Served how = served(report.facts, report.selection, id);
    auto group = std::find_if(groups.begin(), groups.end(), [&](const FunctionGroup& known) {
      return known.served.service == how.service && known.served.reason == how.reason;
    });
    if (group == groups.end()) group = groups.insert(group, {std::move(how), {}});
    group->functions.push_back(id);
  }
  std::stable_sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) {
    return a.served.service < b.served.service;
  });
  return groups;
}

}  // namespace cublas_lazy
