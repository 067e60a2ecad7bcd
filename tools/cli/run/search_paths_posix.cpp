#include <filesystem>

#include "loader/base/path.hpp"
#include "loader/catalog/library_names.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/discover/inspect.hpp"
#include "loader/facts/describe.hpp"
#include "loader/os/log.hpp"
#include "tools/cli/common/exit_code.hpp"
#include "tools/cli/node/this_node.hpp"
#include "tools/cli/program/find_program.hpp"
#include "tools/cli/program/outlook.hpp"
#include "tools/cli/run/search_paths.hpp"

namespace cublas_lazy::cli {
namespace {

namespace fs = std::filesystem;

/// The program that a script's first line names; otherwise the program itself.
std::string interpreter_of(const std::string& program) {
  const os::File file(program);
  std::string start(std::min<uint64_t>(file.size(), 256), '\0');
  if (!file.read(0, start.data(), start.size()) || !starts_with(start, "#!")) return program;
  const std::string line = start.substr(2, start.find('\n') - 2);
  for (const std::string_view word : split(line, " \t\r")) {
    if (file_name(word) != "env" && word[0] != '-') return find_program(std::string(word));
  }
  return program;
}

struct Link {
  std::string name;
  std::string target;
};

/// A folder with nothing but these links: the library's own could hide others of the program's.
/// Many ranks may make it at once. Empty if it cannot be made.
std::string folder_of_links(const std::vector<Link>& links) {
  std::string cache = os::environment("XDG_CACHE_HOME");
  if (!is_absolute(cache))
    cache = os::environment("HOME").empty() ? "" : os::environment("HOME") + "/.cache";
  if (!is_absolute(cache) || !can_be_listed(cache)) return {};
  const fs::path folder =
      concat(cache, "/cublas_lazy/links/", links[0].name, "-",
             std::hash<std::string>()(links.front().target + links.back().target));
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  for (const Link& link : links) {
    fs::create_symlink(link.target, folder / link.name, ignored);
    if (os::read_link(folder / link.name) != link.target) return {};
  }
  return folder;
}

class Planner {
 public:
  Planner(const std::string& program, std::string stand_ins)
      : stand_ins_(std::move(stand_ins)),
        dependencies_(program, process_),
        needs_(needs_of(dependencies_, process_, false)),
        node_(facts_of_this_node(process_of(program, dependencies_))) {}

  RunSettings plan() {
    if (!node_.settings.errors.empty()) throw UsageError(join(node_.settings.errors, "; "));
    lead_to_driver();
    for (int major = oldest_caller_major; major <= newest_known_major; ++major) {
      // Lt goes first, for where both are preloaded.
      supply({Library::lt, Library::blas}, Component::cublas, major);
      supply({Library::runtime}, Component::runtime, major);
    }
    return settings_;
  }

  const Facts& node() const { return node_; }

 private:
  std::string loadable(Library library, int major) const {
    const std::string found = dependencies_.locate(soname_of(library, major)).path;
    return found.empty() ? found : os::real_path(found);
  }

  void lead_to_driver() {
    const std::string soname(driver_soname);
    const std::string& driver = node_.driver.path;
    if (driver.empty() || is_same_file(dependencies_.locate(soname).path, driver)) return;
    const std::string folder = parent_folder(driver);
    std::vector<Link> links{{soname, driver}};
    // It loads its compiler by name.
    for (const std::string& file : Folders().glob(folder, "libnvidia-*"))
      links.push_back({std::string(file_name(file)), file});
    const std::string made = folder_of_links(links);
    put_first(made.empty() ? folder : made, soname);
  }

  void supply(const std::vector<Library>& libraries, Component component, int major) {
    const Candidate* real =
        fitting_library(node_, component, major, needs_.imported(component, major),
                        loadable(libraries.back(), major));
    if (real != nullptr) return lead_to(*real, libraries);
    for (const Library library : libraries) stand_in_for(library, major);
  }

  void lead_to(const Candidate& real, const std::vector<Library>& libraries) {
    const int major = real.version.major;
    std::vector<Link> links;
    bool is_found_as_it_is = true;
    for (const Library library : libraries) {
      links.push_back(
          {soname_of(library, major), library == Library::lt ? real.lt_path : real.path});
      // Lt is found from libcublas, whose own run path leads to its sibling.
      const std::string found = loadable(library, major);
      const bool comes_along =
          library == Library::lt && found.empty() && !needs_.links(library, major);
      is_found_as_it_is = is_found_as_it_is && (found == links.back().target || comes_along);
    }
    log_once(LogLevel::info,
             concat("the search path leads ", links.back().name, " to ", describe(real)));
    if (is_found_as_it_is) return;
    const std::string made = folder_of_links(links);
    for (const Link& link : links)
      put_first(made.empty() ? parent_folder(link.target) : made, link.name);
  }

  void stand_in_for(Library library, int major) {
    const std::string soname = soname_of(library, major);
    const std::string file = stand_in_file(stand_ins_, library, major);
    if (os::file_status(file)) {
      log_once(LogLevel::info, concat("the search path leads ", soname, " to a stand-in"));
      put_first(parent_folder(file), soname);
    } else {
      log_once(needs_.links(library, major) ? LogLevel::warn : LogLevel::info,
               no_stand_in(stand_ins_, library, major));
    }
  }

  void put_first(const std::string& folder, const std::string& soname) {
    const bool must_preload = dependencies_.locate(soname).is_by_rpath;
    if (!can_be_listed(folder) || (must_preload && folder.find(' ') != std::string::npos))
      throw std::runtime_error(concat("the system's loader cannot be told of ", folder,
                                      ", as it would split or expand that name"));
    if (!contains(settings_.library_path, folder)) settings_.library_path.push_back(folder);
    if (must_preload) settings_.preload.push_back(join_path(folder, soname));
  }

  const Process process_ = Process::current();
  std::string stand_ins_;
  Dependencies dependencies_;
  Needs needs_;
  Facts node_;
  RunSettings settings_;
};

}  // namespace

RunSettings search_paths_for(const std::string& program, const std::string& stand_ins,
                             bool will_start) {
  Planner planner(program.empty() ? program : interpreter_of(program), stand_ins);
  RunSettings settings = planner.plan();
  if (will_start) save_choice_of(planner.node());
  return settings;
}

}  // namespace cublas_lazy::cli
