#include "tools/cli/program/supply.hpp"

#include "loader/base/path.hpp"
#include "loader/catalog/library_names.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/select/select.hpp"

namespace cublas_lazy::cli {

const Candidate* fitting_library(const Facts& node, Component component, int major,
                                 const std::set<std::string>& imported,
                                 const std::string& loadable) {
  const auto is_here = [&](FunctionId id) { return function(id).component() == component; };
  const std::vector<FunctionId> disabled = members(node.settings.disabled);
  if (std::any_of(disabled.begin(), disabled.end(), is_here)) return nullptr;
  // What one library lacks must not count against the other, unless it leads to the CPU.
  if (select(node).is_on_cpu()) return nullptr;
  Facts facts = node;
  facts.settings.required.reset();
  facts.settings.backends.erase(
      std::remove(facts.settings.backends.begin(), facts.settings.backends.end(), Backend::cpu),
      facts.settings.backends.end());
  FunctionSet wanted = node.settings.required;
  for (const std::string& name : imported) {
    if (const std::optional<FunctionId> id = find_function(name)) wanted.set(*id);
  }
  for (Candidate& candidate : facts.candidates) {
    const std::vector<FunctionId> lacking = members(wanted & ~candidate.exports);
    candidate.is_loaded |=
        !loadable.empty() && (candidate.path == loadable || candidate.lt_path == loadable);
    // A wheel builder's copy has a name of its own.
    const bool is_renamed = file_name(candidate.path).find('-') != std::string_view::npos;
    if (candidate.version.major != major || std::any_of(lacking.begin(), lacking.end(), is_here) ||
        (is_renamed && !candidate.is_loaded))
      candidate.defect.cause = Cause::excluded_version;
  }
  const std::optional<size_t> winner = select(facts).choice(component).candidate;
  return winner ? &node.candidates[*winner] : nullptr;
}

int usual_major(const Facts& node, Component component) {
  const std::optional<size_t> chosen = select(node).choice(component).candidate;
  return chosen ? node.candidates[*chosen].version.major : newest_known_major;
}

std::string stand_in_file(const std::string& stand_ins, Library library, int major) {
  const std::string own_folder = is_windows ? "" : concat(file_stem(library).substr(3), "/");
  return join_path(stand_ins, concat(major, "/", own_folder, soname_of(library, major)));
}

std::string no_stand_in(const std::string& stand_ins, Library library, int major) {
  return concat("no ", soname_of(library, major), " fits, and ", stand_ins,
                " has no stand-in for it; the wheel and the archive have those of CUDA ",
                oldest_caller_major, " to ", newest_known_major);
}

}  // namespace cublas_lazy::cli
