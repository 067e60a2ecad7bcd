#include "loader/places.hpp"

#include "loader/loader_cache.hpp"
#include "loader/path.hpp"
#include "loader/text.hpp"

namespace cublas_lazy {
namespace {

#if defined(__x86_64__)
constexpr std::string_view multiarch_folder = "usr/lib/x86_64-linux-gnu";
#elif defined(__aarch64__)
constexpr std::string_view multiarch_folder = "usr/lib/aarch64-linux-gnu";
#else
constexpr std::string_view multiarch_folder = "usr/lib/powerpc64le-linux-gnu";
#endif

constexpr std::string_view usual_roots[] = {"usr/local/cuda*", "opt/cuda*", "usr/lib/cuda",
                                            "opt/nvidia/cuda*", "opt/nvidia/hpc_sdk"};

/// The module that holds this code and, if that is our shared library, those that link it.
std::vector<const os::Module*> calling_modules(const Process& process) {
  std::vector<const os::Module*> callers;
  for (const os::Module& own : process.modules) {
    if (!own.holds_this_code) continue;
    for (const os::Module& other : process.modules) {
      if (!own.soname.empty() && starts_with(own.soname, "libcublas_lazy") &&
          contains(other.needed, own.soname)) {
        callers.push_back(&other);
      }
    }
    callers.push_back(&own);
  }
  return callers;
}

std::vector<std::string> absolute_entries(const Process& process, const char* variable) {
  const std::string value = process.environment(variable);
  std::vector<std::string> entries;
  for (const std::string_view entry : split(value, os::path_list_separator)) {
    // Through /proc even an absolute path can mean the working directory.
    if (is_absolute(entry) && !starts_with(entry, "/proc/")) {
      entries.emplace_back(without_trailing_slashes(entry));
    }
  }
  return entries;
}

class PlaceList {
 public:
  PlaceList(const Process& process, Folders& folders) : process_(process), folders_(folders) {}

  std::vector<Place> collect() && {
    // A hard link can move a setuid program into a folder of the user's making.
    if (!process_.is_privileged) {
      for (const os::Module* module : calling_modules(process_)) add_shipped(*module);
      add_environments();
    }
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "NVHPC_ROOT"}) {
      add_roots(absolute_entries(process_, variable), Origin::toolkit_variable);
    }
    for (std::string& folder : system_folders(process_)) add(std::move(folder), Origin::system);
    for (const std::string_view pattern : usual_roots) {
      add_roots(folders_.glob(process_.system_root, pattern), Origin::usual);
    }
    return std::move(places_);
  }

 private:
  void add(std::string folder, Origin origin) { places_.push_back({std::move(folder), origin}); }

  void add_roots(const std::vector<std::string>& roots, Origin origin) {
    for (const std::string& root : roots) {
      for (std::string& folder : folders_.library_folders(root)) add(std::move(folder), origin);
    }
  }

  /// What lies in the system's own folders was not shipped with any one program.
  bool belongs_to_system(const std::string& folder) const {
    for (const std::string_view name :
         {"usr/local/bin", "usr/local/lib", "usr/bin", "usr/sbin", "usr/lib", "usr/lib64", "bin",
          "lib", "lib64", multiarch_folder.data()}) {
      if (folder == join_path(process_.system_root, name)) return true;
    }
    return false;
  }

  void add_shipped(const os::Module& module) {
    const std::string folder = parent_folder(os::real_path(module.path));
    if (module.path.empty() || belongs_to_system(folder)) return;
    add(folder, Origin::shipped);
    add(join_path(folder, "lib"), Origin::shipped);
    add(join_path(folder, "lib64"), Origin::shipped);
    add_roots(folders_.glob(folder, "nvidia"), Origin::shipped);
    if (file_name(folder) == "bin") {
      add(join_path(parent_folder(folder), "lib"), Origin::shipped);
      add(join_path(parent_folder(folder), "lib64"), Origin::shipped);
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
    for (std::string folder = module_folder; folder.size() > 1; folder = parent_folder(folder)) {
      if (file_name(folder) == "site-packages" || file_name(folder) == "dist-packages") {
        if (!package.empty()) add(package + ".libs", Origin::shipped);
        add_roots(folders_.glob(folder, "nvidia"), Origin::shipped);
        return;
      }
      package = folder;
    }
  }

  void add_environments() {
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"}) {
      add_roots(absolute_entries(process_, variable), Origin::environment);
    }
    for (const os::Module& module : process_.modules) {
      if (module.is_program && starts_with(file_name(module.path), "python")) {
        add_python(parent_folder(module.path));
      }
    }
    for (const std::string& folder : absolute_entries(process_, "PATH")) {
      if (!os::file_status(join_path(folder, "python3"))) continue;
      add_python(folder);
      break;
    }
    for (const std::string& home : absolute_entries(process_, "HOME")) {
      add_roots(folders_.glob(join_path(home, ".local/lib"), "python*/site-packages"),
                Origin::environment);
    }
  }

  void add_python(const std::string& bin_folder) {
    const std::string prefix = parent_folder(bin_folder);
    if (belongs_to_system(bin_folder)) {
      add_roots(folders_.glob(process_.system_root, "usr/local/lib/python*/*-packages"),
                Origin::environment);
    } else if (file_name(bin_folder) == "bin") {
      add_roots({prefix}, Origin::environment);
    }
  }

  const Process& process_;
  Folders& folders_;
  std::vector<Place> places_;
};

}  // namespace

Process Process::current() { return {os::environment, os::loaded_modules(), os::is_privileged()}; }

std::vector<Place> automatic_places(const Process& process, Folders& folders) {
  return PlaceList(process, folders).collect();
}

std::vector<std::string> system_folders(const Process& process) {
  std::vector<std::string> folders = absolute_entries(process, "LD_LIBRARY_PATH");
  for (const os::Module* module : calling_modules(process)) {
    std::copy_if(module->run_paths.begin(), module->run_paths.end(), std::back_inserter(folders),
                 is_absolute);
  }
  const os::File cache(join_path(process.system_root, "etc/ld.so.cache"));
  for (std::string& folder : folders_in_loader_cache(cache)) folders.push_back(std::move(folder));
  for (const std::string_view folder : {multiarch_folder.data(), "usr/lib64", "usr/lib"}) {
    folders.push_back(join_path(process.system_root, folder));
  }
  return folders;
}

std::vector<std::string> driver_folders(const Process& process) {
  std::vector<std::string> folders = system_folders(process);
  // WSL2, NixOS, and containers that mount the driver without running ldconfig.
  for (const char* folder :
       {"usr/lib/wsl/lib", "run/opengl-driver/lib", "usr/local/nvidia/lib64"}) {
    folders.push_back(join_path(process.system_root, folder));
  }
  return folders;
}

}  // namespace cublas_lazy
