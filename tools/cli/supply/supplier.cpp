#include "tools/cli/supply/supplier.hpp"

#include "loader/base/path.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/discover/inspect.hpp"
#include "loader/facts/describe.hpp"
#include "loader/select/judge.hpp"
#include "loader/select/select.hpp"
#include "tools/cli/node/this_node.hpp"
#include "tools/cli/program/needs.hpp"
#include "tools/cli/supply/own_library.hpp"
#include "tools/cli/supply/probes.hpp"

namespace cublas_lazy::cli {
namespace {

Supply left_alone(const std::string& own) {
  Supply supply;
  supply.path = own;
  return supply;
}

/// Our own code has made its choice by the time that it opens a file.
bool comes_from_us(const Request& request, const std::string& program) {
  const Binary& asker = read_binary(request.askers[0]);
  if (!is_absolute(request.name) || request.is_linked()) return false;
  const auto is_stand_in = [](const std::string& path) { return read_binary(path).is_stand_in(); };
  return asker.note || (asker.wraps_dlopen &&
                        (read_binary(program).note ||
                         std::any_of(request.loaded.begin(), request.loaded.end(), is_stand_in)));
}

std::string settings_that_choose(const Settings& settings) {
  std::vector<std::string> typed;
  for (const Variable variable : {Variable::path, Variable::backend, Variable::version,
                                  Variable::require, Variable::disable}) {
    if (!settings.raw[variable].empty())
      typed.emplace_back(variable_names[static_cast<size_t>(variable)]);
  }
  return join(typed, " or ");
}

}  // namespace

/// For one request for cuBLAS, Lt or the runtime.
class Supplier::Decision {
 public:
  Decision(Supplier& supplier, const Request& request, Library library, std::string own)
      : supplier_(supplier),
        request_(request),
        library_(library),
        component_(component_of(library)),
        is_linked_(request.is_linked()),
        own_(std::move(own)),
        loading_(is_linked_ || own_.empty() ? request.askers.back() : own_, supplier.process_, {},
                 supplier.program_),
        process_(supplier.process_for(request, loading_)),
        major_(wanted_major()) {}

  Supply make() && {
    if (major_ == 0) major_ = major_for_a_name_without();
    if (is_linked_) imported_ = needs_of(loading_, process_, false).imported(component_, major_);
    if (library_ == Library::lt) {
      if (const std::string cublas = loaded_cublas(); !cublas.empty()) return lt_for(cublas);
    }
    if (library_ == Library::blas && has_loaded_stand_in_for_lt())
      return give_stand_in("its Lt is a stand-in", {});
    const OwnLibrary own = own_library(library_, major_, own_, loading_, request_.loaded);
    Facts node = facts_without_libraries(process_, supplier_.memo_.driver);
    const std::string settings = settings_that_choose(node.settings);
    // Unless the settings rank others, the node need not be searched.
    if (own.candidate && node.settings.raw[Variable::path].empty() &&
        !contains(node.settings.backends, Backend::cpu)) {
      node.candidates = {*own.candidate};
      if (const Candidate* fitting = best_in(node, own)) return give(*fitting, own.fault);
      node.candidates.clear();
    }
    add_candidates(process_, node);
    if (own.candidate) add_own(*own.candidate, node);
    const Candidate* best = best_in(node, own);
    const auto [reason, is_failure] = why_not(own, node, settings);
    Supply supply = best != nullptr ? give(*best, reason) : give_stand_in(reason, own.candidate);
    supply.replaces_a_failure = is_failure && !supply.reason.empty();
    return supply;
  }

 private:
  /// A link can give dlopen another major than it names, and the program may well work with that.
  int wanted_major() const {
    const int named = covered_library(request_.name)->major;
    const int found = own_.empty() ? 0 : major_of(read_binary(own_));
    return found != 0 && (named == 0 || !is_linked_) ? found : named;
  }

  int major_for_a_name_without() const {
    for (const bool must_match : {true, false}) {
      for (const std::string& path : request_.loaded) {
        const Binary& file = read_binary(path);
        if (major_of(file) != 0 && (!must_match || file.is(library_))) return major_of(file);
      }
    }
    const Facts node = supplier_.node_for(request_);
    const int major = usual_major(node, component_);
    const auto has_stand_in = [&](int of_major) {
      return os::file_status(stand_in_file(supplier_.stand_ins_, library_, of_major)).has_value();
    };
    if (fitting_library(node, component_, major, {}, {}) != nullptr || has_stand_in(major))
      return major;
    for (int other = newest_known_major; other >= oldest_caller_major; --other) {
      if (has_stand_in(other)) return other;
    }
    return major;
  }

  /// Unless the program's own cuBLAS needs an Lt of another name.
  bool has_loaded_stand_in_for_lt() const {
    const std::string soname = soname_of(Library::lt, major_);
    return (own_.empty() || contains(read_binary(own_).needed, soname)) &&
           contains(request_.loaded, stand_in_file(supplier_.stand_ins_, Library::lt, major_));
  }

  /// A libcublas that has this Lt as its own.
  std::string loaded_cublas() const {
    const std::string soname = own_.empty() || is_linked_ ? std::string(file_name(request_.name))
                                                          : read_binary(own_).soname;
    for (const std::string& path : request_.loaded) {
      const Binary& file = read_binary(path);
      const bool is_its_own = file.is_stand_in()
                                  ? soname == soname_of(Library::lt, major_) || own_.empty()
                                  : contains(file.needed, soname) || own_.empty();
      if (file.is(Library::blas) && major_of(file) == major_ && is_its_own) return path;
    }
    return {};
  }

  /// The pair was judged when cuBLAS was asked for.
  Supply lt_for(const std::string& cublas) const {
    if (read_binary(cublas).is_stand_in()) return give_stand_in("its cuBLAS is a stand-in", {});
    OwnLibrary pair = pair_of(cublas, major_, own_, request_.loaded);
    const auto chosen = supplier_.memo_.lt_of.find(pair.candidate->path);
    if (chosen != supplier_.memo_.lt_of.end() &&
        (pair.candidate->defect || pair.candidate->lt_path != chosen->second)) {
      if (pair.fault.empty() && !own_.empty())
        pair.fault = concat(own_, " is not the Lt of ", chosen->first);
      pair.candidate = pair_of(cublas, major_, chosen->second, request_.loaded).candidate;
    }
    if (!pair.candidate->defect) {
      Supply supply = give(*pair.candidate, pair.fault);
      supply.replaces_a_failure = !supply.reason.empty() && !pair.fault.empty();
      return supply;
    }
    Supply supply = left_alone(own_);
    supply.major = major_;
    supply.problem = concat(describe(*pair.candidate), ": ", pair.candidate->defect.reason);
    return supply;
  }

  static void add_own(const Candidate& own, Facts& node) {
    const auto found = std::find_if(
        node.candidates.begin(), node.candidates.end(),
        [&](const Candidate& one) { return one.path == own.path || one.lt_path == own.path; });
    const std::vector<std::string>& path = node.settings.path;
    const auto entry =
        static_cast<size_t>(std::find(path.begin(), path.end(), automatic_search) - path.begin());
    Candidate added = own;
    added.entry = found != node.candidates.end() ? found->entry : entry;
    added.origin = found != node.candidates.end() ? found->origin : Origin::shipped;
    if (added.entry == path.size()) return;
    if (found != node.candidates.end() && found->path == own.path) node.candidates.erase(found);
    node.candidates.insert(node.candidates.begin(), added);
  }

  /// By the files themselves, which also shows what no header declares.
  std::set<std::string> lacking_in(const std::vector<std::string>& files) const {
    std::set<std::string> lacking = imported_;
    for (const std::string& path : files) {
      if (lacking.empty() || path.empty()) continue;
      for (const std::string& name : read_binary(path).cuda_exports) lacking.erase(name);
    }
    return lacking;
  }

  const Candidate* best_in(Facts& node, const OwnLibrary& own) const {
    for (Candidate& candidate : node.candidates) {
      if (candidate.component != component_ || candidate.version.major != major_ ||
          candidate.defect)
        continue;
      // Before 11 each minor of the runtime has a name of its own.
      const bool has_other_name =
          major_ < oldest_caller_major && library_ == Library::runtime &&
          !starts_with(file_name(request_.name), read_binary(candidate.path).soname) &&
          !is_same_file(candidate.path, own_);
      if (has_other_name || !lacking_in({candidate.path, candidate.lt_path}).empty())
        candidate.defect.cause = Cause::lacks_required;
    }
    return fitting_library(node, component_, major_, {}, own.candidate ? own.candidate->path : "");
  }

  std::string not_found() const { return concat(request_.name, " is not found"); }

  /// And whether that is a fault of the file, and not a setting.
  std::pair<std::string, bool> why_not(const OwnLibrary& own, const Facts& node,
                                       const std::string& settings) const {
    if (!own.candidate) return {not_found(), false};
    const Candidate& candidate = *own.candidate;
    const auto because = [&](const std::string& cause) {
      return concat(describe(candidate), ": ", cause);
    };
    if (candidate.defect) return {because(candidate.defect.reason), true};
    if (candidate.version.major != major_)
      return {because(concat("it is not of major ", major_)), true};
    if (const std::set<std::string> lacking = lacking_in({candidate.path, candidate.lt_path});
        !lacking.empty()) {
      return {
          because(concat("it lacks ", *lacking.begin(),
                         lacking.size() > 1 ? concat(" and ", lacking.size() - 1, " more") : "")),
          true};
    }
    if (const Objection objection = judge(node, candidate).objection) {
      return {because(objection.reason), objection.cause != Cause::excluded_version &&
                                             objection.cause != Cause::lacks_required};
    }
    if (!own.fault.empty()) return {own.fault, true};
    return {own_.empty() ? not_found() : because(concat("ruled out by ", settings)), false};
  }

  Supply give(const Candidate& real, const std::string& reason) const {
    Supply supply = give_file(library_ == Library::lt ? real.lt_path : real.path, reason);
    supply.real = real;
    supply.lacking = lacking_in({real.path, real.lt_path});
    return supply;
  }

  Supply give_file(const std::string& path, const std::string& reason) const {
    const bool is_own = !own_.empty() && is_same_file(own_, path);
    Supply supply = left_alone(is_own ? own_ : path);
    supply.major = major_;
    supply.was_read = true;
    if (!is_own) supply.reason = reason.empty() ? not_found() : reason;
    return supply;
  }

  /// A program that could be loaded alone keeps its own where it could not with the stand-in.
  Supply give_stand_in(const std::string& reason, const std::optional<Candidate>& own) const {
    const auto file = [&](Library library) {
      return stand_in_file(supplier_.stand_ins_, library, major_);
    };
    const bool is_there = os::file_status(file(library_)).has_value();
    const std::set<std::string> lacking = lacking_in(
        library_ == Library::runtime ? std::vector{file(library_)}
                                     : std::vector{file(Library::blas), file(Library::lt)});
    const bool can_load_own = own && !own->defect && !own_.empty() &&
                              own->version.major == major_ &&
                              lacking_in({own->path, own->lt_path}).empty();
    if (is_there && (lacking.empty() || !can_load_own)) {
      Supply supply = give_file(file(library_), reason);
      supply.lacking = lacking;
      return supply;
    }
    Supply supply = can_load_own ? give(*own, reason) : left_alone(own_);
    supply.major = major_;
    supply.problem = concat(is_there ? concat("the stand-in lacks ", *lacking.begin())
                                     : no_stand_in(supplier_.stand_ins_, library_, major_),
                            " (", reason, ")");
    return supply;
  }

  Supplier& supplier_;
  const Request& request_;
  const Library library_;
  const Component component_;
  const bool is_linked_;
  const std::string own_;       ///< What the loader would find by itself.
  const Dependencies loading_;  ///< All that comes with the file that is being loaded.
  const Process process_;
  int major_;
  std::set<std::string> imported_;
};

Supplier::Supplier(std::string program, std::string stand_ins, Memo memo)
    : program_(std::move(program)), stand_ins_(std::move(stand_ins)), memo_(std::move(memo)) {}

Supply Supplier::supply(const Request& request) {
  const std::string own = find_library(request.name, request.askers, program_, process_).path;
  if (comes_from_us(request, program_)) {
    Supply supply = left_alone(own);
    supply.is_our_own_choice = true;
    return supply;
  }
  if (own.empty() && !request.is_required && !request.is_linked() &&
      is_probe(request, program_, process_)) {
    Supply supply;
    supply.is_probe = true;
    return supply;
  }
  const std::optional<KnownLibrary> covered = covered_library(request.name);
  if (!covered) return supply_driver(request, own);
  if (!own.empty() && read_binary(own).is_stand_in()) return left_alone(own);
  Supply supply = Decision(*this, request, covered->library, own).make();
  if (covered->library == Library::blas && supply.real && !supply.real->lt_path.empty())
    memo_.lt_of[supply.real->path] = supply.real->lt_path;
  return supply;
}

Supply Supplier::supply_driver(const Request& request, const std::string& own) const {
  if (memo_.driver && is_same_file(own, memo_.driver->path)) return left_alone(own);
  const Driver driver = driver_for(process_for(request, Dependencies(program_, process_)),
                                   settings_of_this_process(), false);
  if (driver.path.empty() || is_same_file(own, driver.path)) return left_alone(own);
  Supply supply = left_alone(driver.path);
  supply.replaces_a_failure = !own.empty();
  supply.reason = own.empty() ? concat(request.name, " is not found")
                              : concat(own, " is not the driver in use");
  for (const auto& [path, objection] : driver.skipped) {
    if (is_same_file(path, own)) supply.reason = concat(own, ": ", objection.reason);
  }
  return supply;
}

Process Supplier::process_for(const Request& request, const Dependencies& loading) const {
  Process process = process_of(program_, loading);
  for (const std::string& asker : request.askers) {
    if (asker == program_ || read_binary(asker).is(Library::blas)) continue;
    process.modules.insert(process.modules.begin() + 1, caller_of(asker));
  }
  for (const std::string& path : request.loaded) process.modules.push_back(module_of(path));
  // The driver that the loader would find is tried first, as a loaded one is.
  const bool is_for_driver = !request.name.empty() && !covered_library(request.name);
  os::Module& driver = process.modules.emplace_back();
  driver.path = find_library(is_for_driver ? request.name : std::string(driver_soname),
                             request.askers, program_, process_)
                    .path;
  driver.soname = driver_soname;
  return process;
}

Facts Supplier::node_for(const Request& request) {
  const Process process =
      process_for(request, Dependencies(request.askers.back(), process_, {}, program_));
  Facts facts = facts_without_libraries(process, memo_.driver);
  add_candidates(process, facts);
  return facts;
}

}  // namespace cublas_lazy::cli
