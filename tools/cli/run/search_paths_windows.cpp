#include <stdexcept>

#include "loader/base/path.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/facts/describe.hpp"
#include "tools/cli/node/this_node.hpp"
#include "tools/cli/program/find_program.hpp"
#include "tools/cli/program/needs.hpp"
#include "tools/cli/program/supply.hpp"
#include "tools/cli/run/search_paths.hpp"

namespace cublas_lazy::cli {

RunSettings search_paths_for(const std::string& program, const std::string& stand_ins,
                             bool will_start) {
  const Process process = Process::current();
  const Dependencies dependencies(program, process);
  const Needs needs = needs_of(dependencies, process, false);
  const Facts node = facts_of_this_node(process_of(program, dependencies));
  RunSettings settings;
  const auto lead_to = [&](const std::string& file, const std::string& what) {
    log_once(LogLevel::info, concat("the search path leads ", file_name(file), " to ", what));
    const std::string folder = parent_folder(file);
    if (folder.find(';') != std::string::npos)
      throw std::runtime_error(concat("PATH cannot hold ", folder));
    if (!contains(settings.library_path, folder)) settings.library_path.push_back(folder);
  };
  for (int major = oldest_caller_major; major <= newest_known_major; ++major) {
    // The stand-ins of a major share a folder, so the runtime's comes with that of cuBLAS.
    for (const Library library : {Library::blas, Library::runtime}) {
      const Component component = component_of(library);
      const std::string own = dependencies.locate(soname_of(library, major)).path;
      const Candidate* real =
          fitting_library(node, component, major, needs.imported(component, major),
                          own.empty() ? own : os::real_path(own));
      const std::string stand_in = stand_in_file(stand_ins, library, major);
      if (real != nullptr) {
        lead_to(real->path, describe(*real));
      } else if (os::file_status(stand_in)) {
        lead_to(stand_in, "a stand-in");
        break;
      } else {
        log_once(needs.links(library, major) ? LogLevel::warn : LogLevel::info,
                 no_stand_in(stand_ins, library, major));
      }
    }
  }
  settings.python_path = installed_file("python");
  settings.stand_ins = stand_ins;
  if (will_start) save_choice_of(node);
  return settings;
}

}  // namespace cublas_lazy::cli
