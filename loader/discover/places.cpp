#include "loader/discover/places.hpp"

#include "loader/base/own_names.hpp"
#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/catalog/library_names.hpp"
#include "loader/discover/system_places.hpp"

namespace cublas_lazy {
namespace {

constexpr const char* shipped_folders[] = {is_windows ? "bin" : "lib",
                                           is_windows ? "bin/x64" : "lib64"};

class PlaceList {
 public:
  PlaceList(const Process& process, Folders& folders) : process_(process), folders_(folders) {}

  std::vector<Place> collect() && {
    // A hard link can move a setuid program into a folder of the user's making.
    if (!process_.is_privileged) {
      for (const os::Module* module : calling_modules(process_)) {
        for (const std::string& path : paths_of(*module)) add_shipped(*module, parent_folder(path));
      }
      add_environments();
    }
    for (const std::string& variable : toolkit_variables()) {
      add_roots(absolute_entries(process_, variable.c_str()), Origin::toolkit_variable);
    }
    for (std::string& folder : system_folders(process_)) add(std::move(folder), Origin::system);
    add_roots(usual_roots(process_, folders_), Origin::usual);
    return std::move(places_);
  }

 private:
  void add(std::string folder, Origin origin) { places_.push_back({std::move(folder), origin}); }

  void add_roots(const std::vector<std::string>& roots, Origin origin) {
    for (const std::string& root : roots) {
      for (std::string& folder : folders_.library_folders(root)) add(std::move(folder), origin);
    }
  }

  /// As it resolves, and as it was named: an environment can be made of links to single files.
  std::vector<std::string> paths_of(const os::Module& module) {
    if (module.path.empty()) return {};
    const std::string real = folders_.real_path(module.path);
    const std::string named =
        join_path(folders_.real_path(parent_folder(module.path)), file_name(module.path));
    if (parent_folder(named) == parent_folder(real)) return {real};
    return {real, named};
  }

  void add_shipped(const os::Module& module, const std::string& folder) {
    if (belongs_to_system(process_, folder)) return;
    add(folder, Origin::shipped);
    for (const char* name : shipped_folders) add(join_path(folder, name), Origin::shipped);
    // PyInstaller keeps an application's packages in the second.
    for (const char* name : {"nvidia", "_internal"})
      add_roots(folders_.glob(folder, name), Origin::shipped);
    if (is_named(folder, "bin")) {
      for (const char* name : shipped_folders)
        add(join_path(parent_folder(folder), name), Origin::shipped);
    }
    for (std::string_view run_path : module.run_paths) {
      if (consume(run_path, "$ORIGIN") || consume(run_path, "${ORIGIN}")) {
        add(concat(folder, run_path), Origin::shipped);
      }
    }
    add_wheels_around(folder);
  }

  /// For a Python extension: its own vendored libraries, and the wheels installed with it.
  void add_wheels_around(const std::string& module_folder) {
    std::string package;
    for (std::string folder = module_folder; !file_name(folder).empty();
         folder = parent_folder(folder)) {
      if (is_named(folder, "site-packages") || is_named(folder, "dist-packages") ||
          is_named(folder, "_internal")) {
        if (!package.empty()) add(package + ".libs", Origin::shipped);
        if (is_named(folder, "_internal")) add(folder, Origin::shipped);
        add_roots(folders_.glob(folder, "nvidia"), Origin::shipped);
        for (std::string& torch : folders_.glob(folder, "torch/lib"))
          add(std::move(torch), Origin::shipped);
        return;
      }
      package = folder;
    }
  }

  void add_environments() {
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONHOME", "PYTHONPATH"}) {
      add_roots(absolute_entries(process_, variable), Origin::environment);
    }
    for (const os::Module& module : process_.modules) {
      if (!module.is_program) continue;
      for (const std::string& path : paths_of(module)) {
        if (name_starts_with(file_name(path), "python")) add_python(parent_folder(path));
      }
    }
    for (const std::string& folder : absolute_entries(process_, "PATH")) {
      if (!os::file_status(join_path(folder, is_windows ? "python.exe" : "python3"))) continue;
      add_python(folder);
      break;
    }
    add_roots(user_python_roots(process_, folders_), Origin::environment);
  }

  void add_python(const std::string& program_folder) {
    add_roots(python_roots(process_, folders_, program_folder), Origin::environment);
  }

  const Process& process_;
  Folders& folders_;
  std::vector<Place> places_;
};

std::vector<const os::Module*> users_of_stand_ins(const Process& process) {
  std::vector<const os::Module*> users;
  const auto is_nvidias = [](const std::string& name) {
    return library_of_soname(name).has_value();
  };
  for (const os::Module& module : process.modules) {
    if (module.is_program || (!is_nvidias(module.soname) &&
                              std::any_of(module.needed.begin(), module.needed.end(), is_nvidias)))
      users.push_back(&module);
  }
  return users;
}

}  // namespace

Process Process::current() { return {os::environment, os::loaded_modules(), os::is_privileged()}; }

std::vector<Place> automatic_places(const Process& process, Folders& folders) {
  return PlaceList(process, folders).collect();
}

bool is_stand_in(const os::Module& module) {
  return std::any_of(module.needed.begin(), module.needed.end(), is_stand_in_core);
}

const os::Module* own_stand_in_for_lt(const Process& process) {
  for (const os::Module& own : process.modules) {
    if (is_windows || !own.holds_this_code || !is_stand_in_core(own.soname)) continue;
    for (const os::Module& module : process.modules) {
      if (library_of_soname(module.soname) == Library::lt && contains(module.needed, own.soname))
        return &module;
    }
  }
  return nullptr;
}

std::vector<const os::Module*> calling_modules(const Process& process) {
  std::vector<const os::Module*> callers;
  for (const os::Module& own : process.modules) {
    if (!own.holds_this_code) continue;
    if (is_stand_in_core(own.soname)) return users_of_stand_ins(process);
    const auto is_own = [&](const std::string& name) { return is_same_name(name, own.soname); };
    for (const os::Module& other : process.modules) {
      if (is_our_shared_library(own.soname) &&
          std::any_of(other.needed.begin(), other.needed.end(), is_own)) {
        callers.push_back(&other);
      }
    }
    callers.push_back(&own);
    // Whichever of them calls first chooses for all.
    for (const os::Module& other : process.modules) {
      if (&other != &own && own.note && other.note && other.note->role != Role::stand_in &&
          can_share_state(*own.note, *other.note) && !contains(callers, &other))
        callers.push_back(&other);
    }
  }
  return callers;
}

std::vector<std::string> absolute_entries(const Process& process, const char* variable) {
  const std::string value = process.environment(variable);
  std::vector<std::string> entries;
  // Windows lets an entry stand in quotes, which no name there can hold.
  for (const std::string_view entry : split(value, is_windows ? ";\"" : ":")) {
    // Through /proc even an absolute path can mean the working directory.
    if (is_absolute(entry) && !starts_with(entry, "/proc/")) {
      entries.emplace_back(without_trailing_slashes(entry));
    }
  }
  return entries;
}

}  // namespace cublas_lazy
