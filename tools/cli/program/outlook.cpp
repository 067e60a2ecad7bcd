#include "tools/cli/program/outlook.hpp"

#include "loader/base/path.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/facts/describe.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy::cli {
namespace {

/// Those of our own backends' functions that depend on the major that they are built for.
struct Variant {
  const char* name;
  int first_major;
  int last_major;
  bool on_builtin;
  bool on_cpu;
};

constexpr Variant variants[] = {{"cudaGetDeviceProperties", 11, 13, true, true},
                                {"cudaGetDeviceProperties_v2", 12, 12, true, true},
                                {"cudaEventElapsedTime_v2", 12, 12, true, true},
                                {"cudaStreamGetCaptureInfo", 11, 13, true, false},
                                {"cudaStreamGetCaptureInfo_ptsz", 11, 13, true, false},
                                {"cudaStreamGetCaptureInfo_v2", 11, 12, true, false},
                                {"cudaStreamGetCaptureInfo_v2_ptsz", 11, 12, true, false},
                                {"cudaThreadSynchronize", 11, 12, false, true},
                                {"cudaThreadExit", 11, 12, false, true}};

bool is_hook(std::string_view name) {
#define CUBLAS_LAZY_ENTRY(Result, hook, parameters, arguments) #hook,
  constexpr std::string_view hooks[] = {
#include "src/fatbin/hook_entries.inc"
  };
#undef CUBLAS_LAZY_ENTRY
  return contains(hooks, name);
}

std::string server_of(const Facts& facts, const Choice& choice) {
  if (choice.is_ours()) return concat("the ", name_of(choice.backend), " backend");
  if (choice.backend == Backend::none || !choice.candidate) return {};
  const Candidate& library = facts.candidates[*choice.candidate];
  return describe_release(library.component, library.version);
}

/// The node as whoever serves the use sees it.
Facts facts_for(const Use& use, const Needs& needs, const Facts& node, const Candidate* real) {
  Facts facts = node;
  facts.caller = caller_for(use.cublas_headers, use.runtime_headers, use.keeps_own_runtime);
  if (real != nullptr) {
    facts.candidates = {*real};
    facts.settings = {};
    facts.settings.backends.assign(1, Backend::vendor);
    return facts;
  }
  if (!use.is_of_nvidia()) return facts;
  facts.caller.stands_in_without_runtime =
      use.library != Library::runtime && !needs.links(Library::runtime, use.major());
  for (Candidate& candidate : facts.candidates) {
    // Only on Linux can it pass calls on to a real Lt.
    if (ends_with(lower(use.name), ".dll") && candidate.component == Component::cublas &&
        candidate.version.major == use.major() && needs.links(Library::lt, use.major())) {
      candidate.defect = {Cause::unmatched_lt, "the stand-in has the name of its Lt"};
    }
  }
  return facts;
}

FunctionOutlook function_outlook(const Facts& facts, const Selection& selection,
                                 const Supply& supply, const std::string& name) {
  const std::optional<FunctionId> id = find_function(name);
  if (!supply.real) {
    if (is_hook(name))
      return {name, {Service::adapter, "cublas_lazy hands kernels on to the runtime"}};
    if (!id || !facts.caller.linked[*id])
      return {name, {Service::missing, "cublas_lazy has no such function for this major"}};
    if (supply.lacking.count(name) > 0)
      return {name, {Service::missing, "the stand-in was built with older headers"}};
    return {name, served(facts, selection, *id)};
  }
  if ((id && !supply.real->exports[*id]) || supply.lacking.count(name) > 0)
    return {name,
            {Service::missing, "not in " + server_of(facts, {Backend::vendor, 0, {}, 0, {}})}};
  if (!id && !is_hook(name) && !supply.was_read)
    return {name, {Service::missing, "no header has it, and a report does not list exports"}, true};
  const Choice& choice = selection.choice(supply.real->component);
  const bool works = choice.backend == Backend::vendor || (id && !needs_gpu(function(*id).kind));
  return {name, works ? Served{Service::native, {}} : Served{Service::missing, choice.reason}};
}

void add_functions(UseOutlook& outlook, const Facts& facts, const Selection& selection,
                   const Supply& supply) {
  const Use& use = outlook.use;
  for (const std::string& name : use.functions)
    outlook.functions.push_back(function_outlook(facts, selection, supply, name));
  if (use.shows_functions() || !outlook.problem.empty()) return;
  for (const FunctionId id : members(facts.caller.linked)) {
    if (use.is_of_nvidia() && function(id).library != use.library) continue;
    FunctionOutlook one =
        function_outlook(facts, selection, supply, std::string(function(id).name));
    if (one.served.service == Service::missing) outlook.functions.push_back(std::move(one));
  }
}

UseOutlook outlook_of_use(const Use& use, const Needs& needs, const Facts& node,
                          const Supply& supply) {
  UseOutlook outlook{use};
  if (supply.major != 0) outlook.use.set_major(supply.major);
  outlook.is_left_to_fail = supply.is_probe;
  if (supply.is_probe) return outlook;
  outlook.is_stand_in = use.is_of_nvidia() && !supply.real;
  const int major = outlook.use.major();
  if (!supply.real && (major < oldest_caller_major || major > newest_known_major)) {
    outlook.problem =
        major == 0 ? concat(use.name, " does not say which major it is")
                   : concat("no ", use.name, " fits, and cublas_lazy serves programs of CUDA ",
                            oldest_caller_major, " to ", newest_known_major);
  } else if (!supply.real) {
    outlook.problem = supply.problem;
  }
  if (!outlook.problem.empty()) return outlook;
  const Facts facts = facts_for(outlook.use, needs, node, supply.real ? &*supply.real : nullptr);
  const Selection selection = select(facts);
  const Choice& choice = selection.choice(use.component());
  const Choice* failed = use.is_of_nvidia() ? &choice : selection.failed_choice(facts.caller);
  if (failed != nullptr && failed->backend == Backend::none) outlook.problem = failed->reason;
  outlook.server = server_of(facts, choice);
  add_functions(outlook, facts, selection, supply);
  return outlook;
}

/// Code that names several majors of a library goes on from those that do not load.
void excuse_alternatives(std::vector<UseOutlook>& uses, const Supplies& supplies) {
  for (UseOutlook& outlook : uses) {
    const Use& use = outlook.use;
    const auto serves_instead = [&](const UseOutlook& other) {
      return other.use.via == Via::named_in_code && other.use.user == use.user &&
             other.use.library == use.library && other.problem.empty() && !other.is_left_to_fail;
    };
    const auto supply = supplies.find(use.name);
    const bool loads = supply != supplies.end() && !supply->second.path.empty();
    if (use.via != Via::named_in_code || outlook.problem.empty() || loads ||
        std::none_of(uses.begin(), uses.end(), serves_instead))
      continue;
    outlook.problem.clear();
    outlook.is_stand_in = false;
    outlook.is_left_to_fail = true;
  }
}

std::string obstacle_in(const std::vector<UseOutlook>& uses) {
  std::set<std::string> unavailable;
  std::string problem;
  for (const UseOutlook& outlook : uses) {
    if (problem.empty()) problem = outlook.problem;
    for (const FunctionOutlook& one : outlook.functions) {
      if (outlook.problem.empty() && outlook.use.shows_functions() &&
          one.served.service == Service::missing && !one.is_unknown)
        unavailable.insert(one.name);
    }
  }
  if (unavailable.empty()) return problem;
  const size_t others = unavailable.size() - 1;
  return concat(problem, problem.empty() ? "" : "; ", *unavailable.begin(),
                others > 0 ? concat(" and ", others, " more are") : " is", " unavailable");
}

}  // namespace

Caller caller_for(const Version& cublas_headers, const Version& runtime_headers,
                  bool keeps_own_runtime) {
  static const Caller own = describe_caller();
  Caller caller = own;
  caller.cublas_headers = cublas_headers;
  caller.runtime_headers = runtime_headers;
  caller.keeps_own_runtime = keeps_own_runtime;
  for (FunctionId id = 0; id < function_count(); ++id) {
    const Function& entry = function(id);
    // compat.h declares cuBLAS's later functions that have a fallback.
    const bool is_there = entry.since <= caller.headers(entry.component()) ||
                          (entry.library != Library::runtime && entry.fallback.majors != 0);
    caller.linked[id] = entry.is_declared_in(caller.major()) && is_there &&
                        !(keeps_own_runtime && entry.component() == Component::runtime);
    if (driver_route(id, caller.major()) != nullptr) caller.on_builtin[id] = true;
  }
  for (const Variant& variant : variants) {
    const FunctionId id = find_function(variant.name).value();
    const bool applies =
        variant.first_major <= caller.major() && caller.major() <= variant.last_major;
    caller.on_builtin[id] = applies && variant.on_builtin;
    caller.on_cpu[id] = applies && variant.on_cpu;
  }
  return caller;
}

Supplies supplies_by_versions(const Needs& needs, const Facts& node, const Dependencies* here) {
  Supplies supplies;
  for (const Use& use : needs.uses) {
    if (!use.is_of_nvidia()) continue;
    Supply& supply = supplies[use.name];
    supply.major = use.major() != 0 ? use.major() : usual_major(node, use.component());
    const std::string found = here != nullptr ? here->locate(use.name).path : "";
    const std::string loadable = found.empty() ? found : os::real_path(found);
    const Candidate* real =
        fitting_library(node, use.component(), supply.major,
                        needs.imported(use.component(), supply.major), loadable);
    if (real != nullptr) supply.real = *real;
    const bool is_found =
        real != nullptr && (here != nullptr ? loadable == real->path || loadable == real->lt_path
                                            : real->origin == Origin::system);
    if (!is_found) supply.reason = concat("no ", use.name, " that fits is on the loader's path");
  }
  return supplies;
}

Outlook outlook_of(const Needs& needs, const Facts& node, const Supplies& supplies) {
  Outlook outlook;
  for (const Use& use : needs.uses) {
    const auto supply = supplies.find(use.name);
    outlook.uses.push_back(
        outlook_of_use(use, needs, node, supply != supplies.end() ? supply->second : Supply()));
  }
  excuse_alternatives(outlook.uses, supplies);
  outlook.obstacle = obstacle_in(outlook.uses);
  for (const auto& [name, supply] : supplies) {
    if (!supply.reason.empty() && !contains(outlook.reasons_to_run, supply.reason))
      outlook.reasons_to_run.push_back(supply.reason);
  }
  return outlook;
}

}  // namespace cublas_lazy::cli
