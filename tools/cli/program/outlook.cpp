#include "tools/cli/program/outlook.hpp"

#include "loader/base/path.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/facts/describe.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy::cli {
namespace {

constexpr int oldest_caller_major = 11;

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
    if (candidate.component == Component::cublas && candidate.version.major == use.major() &&
        needs.links(Library::lt, use.major())) {
      candidate.defect = {Cause::unmatched_lt, "the stand-in has the name of its Lt"};
    }
  }
  return facts;
}

Served served_for(const Facts& facts, const Selection& selection, const Candidate* real,
                  const std::string& name) {
  const std::optional<FunctionId> id = find_function(name);
  if (real != nullptr) {
    if (id && !real->exports[*id])
      return {Service::missing, "not in " + server_of(facts, {Backend::vendor, 0, {}, 0, {}})};
    const Choice& choice = selection.choice(real->component);
    const bool works = choice.backend == Backend::vendor || (id && !needs_gpu(function(*id).kind));
    return works ? Served{Service::native, {}} : Served{Service::missing, choice.reason};
  }
  if (is_hook(name)) return {Service::adapter, "cublas_lazy hands kernels on to the runtime"};
  if (!id || !facts.caller.linked[*id])
    return {Service::missing, "cublas_lazy has no such function for this major"};
  return served(facts, selection, *id);
}

void add_functions(UseOutlook& outlook, const Facts& facts, const Selection& selection,
                   const Candidate* real) {
  const Use& use = *outlook.use;
  for (const std::string& name : use.functions)
    outlook.functions.push_back({name, served_for(facts, selection, real, name)});
  if (use.shows_functions() || !outlook.problem.empty()) return;
  for (const FunctionId id : members(facts.caller.linked)) {
    if (use.is_of_nvidia() && function(id).library != use.library) continue;
    const std::string name(function(id).name);
    Served how = served_for(facts, selection, real, name);
    if (how.service == Service::missing) outlook.functions.push_back({name, std::move(how)});
  }
}

UseOutlook outlook_of_use(const Use& use, const Needs& needs, const Facts& node,
                          const Dependencies* here) {
  UseOutlook outlook{&use};
  const Candidate* real = nullptr;
  if (use.is_of_nvidia()) {
    const std::string found = here != nullptr ? here->locate(use.name).path : "";
    const std::string loadable = found.empty() ? found : os::real_path(found);
    real = fitting_library(node, use.component(), use.major(),
                           needs.imported(use.component(), use.major()), loadable);
    outlook.is_stand_in = real == nullptr;
    outlook.needs_run =
        real == nullptr || (here != nullptr ? loadable != real->path && loadable != real->lt_path
                                            : real->origin != Origin::system);
  }
  if (real == nullptr && (use.major() < oldest_caller_major || use.major() > newest_known_major)) {
    outlook.problem = use.major() == 0 ? concat(use.name, " does not say which major it is")
                                       : concat("no ", use.name,
                                                " fits, and cublas_lazy serves programs of CUDA ",
                                                oldest_caller_major, " to ", newest_known_major);
    return outlook;
  }
  const Facts facts = facts_for(use, needs, node, real);
  const Selection selection = select(facts);
  const Choice& choice = selection.choice(use.component());
  const Choice* failed = use.is_of_nvidia() ? &choice : selection.failed_choice(facts.caller);
  if (failed != nullptr && failed->backend == Backend::none) outlook.problem = failed->reason;
  outlook.server = server_of(facts, choice);
  add_functions(outlook, facts, selection, real);
  return outlook;
}

std::string obstacle_in(const UseOutlook& outlook) {
  if (!outlook.problem.empty() || !outlook.use->shows_functions()) return outlook.problem;
  const auto is_missing = [](const FunctionOutlook& one) {
    return one.served.service == Service::missing;
  };
  const auto first = std::find_if(outlook.functions.begin(), outlook.functions.end(), is_missing);
  if (first == outlook.functions.end()) return {};
  const auto others = std::count_if(first + 1, outlook.functions.end(), is_missing);
  return concat(first->name, others > 0 ? concat(" and ", others, " more are") : " is",
                " unavailable");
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

const Candidate* fitting_library(const Facts& node, Component component, int major,
                                 const FunctionSet& imported, const std::string& loadable) {
  const auto is_disabled_here = [&](FunctionId id) {
    return function(id).component() == component;
  };
  const std::vector<FunctionId> disabled = members(node.settings.disabled);
  if (std::any_of(disabled.begin(), disabled.end(), is_disabled_here)) return nullptr;
  // What one library lacks must not count against the other, unless it leads to the CPU.
  if (select(node).is_on_cpu()) return nullptr;
  Facts facts = node;
  facts.settings.required.reset();
  facts.settings.backends.erase(
      std::remove(facts.settings.backends.begin(), facts.settings.backends.end(), Backend::cpu),
      facts.settings.backends.end());
  for (Candidate& candidate : facts.candidates) {
    FunctionSet lacking = (imported | node.settings.required) & ~candidate.exports;
    for (const FunctionId id : members(lacking))
      lacking[id] = function(id).component() == component;
    // A wheel builder's copy has a name of its own.
    const bool is_renamed = file_name(candidate.path).find('-') != std::string_view::npos;
    if (candidate.version.major != major || lacking.any() || is_renamed)
      candidate.defect.cause = Cause::excluded_version;
    candidate.is_loaded =
        !loadable.empty() && (candidate.path == loadable || candidate.lt_path == loadable);
  }
  const std::optional<size_t> winner = select(facts).choice(component).candidate;
  return winner ? &node.candidates[*winner] : nullptr;
}

bool Outlook::needs_run() const {
  return std::any_of(uses.begin(), uses.end(), [](const UseOutlook& use) { return use.needs_run; });
}

Outlook outlook_of(const Needs& needs, const Facts& node, const Dependencies* here) {
  Outlook outlook;
  for (const Use& use : needs.uses) {
    outlook.uses.push_back(outlook_of_use(use, needs, node, here));
    if (outlook.obstacle.empty()) outlook.obstacle = obstacle_in(outlook.uses.back());
  }
  if (outlook.obstacle.empty() && here != nullptr && !needs.not_found.empty())
    outlook.obstacle = join(needs.not_found, ", ") + " cannot be found";
  return outlook;
}

}  // namespace cublas_lazy::cli
