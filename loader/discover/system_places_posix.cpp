#include "loader/discover/system_places.hpp"

#include "loader/base/path.hpp"
#include "loader/formats/loader_cache.hpp"

namespace cublas_lazy {
namespace {

#if defined(__x86_64__)
constexpr const char* multiarch_folder = "usr/lib/x86_64-linux-gnu";
#elif defined(__aarch64__)
constexpr const char* multiarch_folder = "usr/lib/aarch64-linux-gnu";
#else
constexpr const char* multiarch_folder = "usr/lib/powerpc64le-linux-gnu";
#endif

// A Jetson's driver is in the first up to JetPack 5, and then in the second.
constexpr const char* tegra_folder = "usr/lib/aarch64-linux-gnu/tegra";
constexpr const char* newer_tegra_folder = "usr/lib/aarch64-linux-gnu/nvidia";

std::vector<std::string> under_root(const Process& process,
                                    std::initializer_list<const char*> names) {
  std::vector<std::string> paths;
  for (const char* name : names) paths.push_back(join_path(process.system_root, name));
  return paths;
}

void add_run_paths(const Process& process, bool of_old_kind, std::vector<std::string>& folders) {
  for (const os::Module* module : calling_modules(process)) {
    if (module->has_rpath != of_old_kind) continue;
    std::copy_if(module->run_paths.begin(), module->run_paths.end(), std::back_inserter(folders),
                 is_absolute);
  }
}

/// In the order in which ld.so looks for that name.
std::vector<std::string> loader_folders(const Process& process, std::string_view soname) {
  std::vector<std::string> folders;
  add_run_paths(process, true, folders);
  append(folders, absolute_entries(process, "LD_LIBRARY_PATH"));
  add_run_paths(process, false, folders);
  const os::File cache(join_path(process.system_root, "etc/ld.so.cache"));
  append(folders, folders_in_loader_cache(cache, soname));
  append(folders, under_root(process, {multiarch_folder, "usr/lib64", "usr/lib"}));
  return folders;
}

}  // namespace

bool belongs_to_system(const Process& process, const std::string& folder) {
  return contains(
      under_root(process, {"usr/local/bin", "usr/local/lib", "usr/bin", "usr/sbin", "usr/lib",
                           "usr/lib64", "bin", "lib", "lib64", multiarch_folder}),
      folder);
}

std::vector<std::string> toolkit_variables() {
  return {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "NVHPC_ROOT"};
}

std::vector<std::string> usual_roots(const Process& process, Folders& folders) {
  std::vector<std::string> roots;
  for (const char* pattern :
       {"usr/local/cuda*", "opt/cuda*", "usr/lib/cuda", "opt/nvidia/cuda*", "opt/nvidia/hpc_sdk"}) {
    append(roots, folders.glob(process.system_root, pattern));
  }
  return roots;
}

std::vector<std::string> python_roots(const Process& process, Folders& folders,
                                      const std::string& program_folder) {
  if (belongs_to_system(process, program_folder)) {
    return folders.glob(process.system_root, "usr/local/lib/python*/*-packages");
  }
  if (is_named(program_folder, "bin")) return {parent_folder(program_folder)};
  return {};
}

std::vector<std::string> user_python_roots(const Process& process, Folders& folders) {
  std::vector<std::string> roots;
  for (const std::string& home : absolute_entries(process, home_variable)) {
    append(roots, folders.glob(join_path(home, ".local/lib"), "python*/site-packages"));
  }
  return roots;
}

std::vector<std::string> jetson_prefixes(const Process& process) {
  // A container can have the driver's folder without the release file.
  for (const std::string& sign : under_root(process, {"etc/nv_tegra_release", tegra_folder})) {
    if (!os::file_status(sign)) continue;
    std::vector<std::string> prefixes =
        under_root(process, {"usr/local/cuda", "usr/lib/aarch64-linux-gnu/"});
    // The toolkit is often moved to a larger disk, and linked back.
    prefixes.push_back(os::real_path(prefixes[0]) + "/");
    return prefixes;
  }
  return {};
}

std::vector<std::string> system_folders(const Process& process) {
  return loader_folders(process, {});
}

std::vector<std::string> files_of_the_system(const Process& process, const std::string& name) {
  const os::File cache(join_path(process.system_root, "etc/ld.so.cache"));
  std::vector<std::string> files = files_in_loader_cache(cache, name);
  // The loader is built to search the folder of its C library.
  const bool is_multiarch =
      os::file_status(join_path(process.system_root, concat(multiarch_folder, "/libc.so.6")))
          .has_value();
  for (const std::string& folder : is_multiarch ? under_root(process, {multiarch_folder, "usr/lib"})
                                                : under_root(process, {"usr/lib64"}))
    files.push_back(join_path(folder, name));
  return files;
}

std::vector<std::string> driver_folders(const Process& process) {
  std::vector<std::string> folders = loader_folders(process, driver_soname);
  // WSL2, NixOS, and containers that mount the driver without running ldconfig.
  append(folders,
         under_root(process, {"usr/lib/wsl/lib", "run/opengl-driver/lib", "usr/local/nvidia/lib64",
                              ".singularity.d/libs", newer_tegra_folder, tegra_folder}));
  return folders;
}

}  // namespace cublas_lazy
