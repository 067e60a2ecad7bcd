#include "loader/discover/driver_probe.hpp"

#include <array>
#include <set>

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/discover/call_by_name.hpp"
#include "loader/discover/inspect.hpp"
#include "loader/discover/nvml.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/os/read_library.hpp"

namespace cublas_lazy {
namespace {

constexpr int attribute_capability_major = 75;
constexpr int attribute_capability_minor = 76;

bool is_in_stubs_folder(const std::string& path) {
  return file_name(parent_folder(path)) == "stubs";
}

Objection stub_objection() { return {Cause::stub, "it is a stub, made for linking, not a driver"}; }

Objection open_driver(const std::string& path, Driver& driver) {
  if (is_in_stubs_folder(path)) return stub_objection();
  const LibraryFile file = read_library(path);
  if (!file.defect.empty()) return {Cause::bad_file, file.defect};

  std::string error;
  void* library = os::open_library(path, error);
  if (library == nullptr) return {Cause::failed_to_open, error};
  int number = 0;
  const int status = call(library, "cuDriverGetVersion", &number);
  // Nothing in the file marks a stub that was copied elsewhere. Old ones return -1.
  if (status == driver_status::stub || status == driver_status::symbol_not_found || status < 0) {
    os::close_library(library);
    return stub_objection();
  }
  driver.path = path;
  driver.library = library;
  driver.status = status;
  driver.cuda = from_cuda_number(number);
  const std::string_view name = file_name(path);
  const std::string_view text =
      is_windows ? std::string_view(file.stated_version)
                 : name.substr(std::min(name.find_first_of("0123456789"), name.size()));
  const std::optional<ParsedVersion> release = parse_version(text);
  if (release && release->parts > 1 && release->version.major >= 100) {
    driver.release = release->version;
    driver.release_text = text;
  }
  return {};
}

std::vector<std::string> driver_files(const Process& process, const Settings& settings) {
  std::vector<std::string> files;
  for (const os::Module& module : process.modules) {
    if (is_same_name(module.soname, driver_soname) && !module.path.empty())
      files.push_back(module.path);
  }
  const auto add_stubs = [&files](const std::string& folder) {
    if (file_name(folder) == "stubs") files.push_back(join_path(folder, "libcuda.so"));
  };
  // The driver never comes from CUBLAS_LAZY_PATH, but whoever put stubs there should be told.
  for (const std::string& entry : settings.path) add_stubs(entry);
  for (const std::string& folder : driver_folders(process)) {
    files.push_back(join_path(folder, driver_soname));
    add_stubs(folder);
  }
  return files;
}

/// False if CUDA has not been started.
bool list_gpus(Driver& driver) {
  int count = 0;
  int status = call(driver.library, "cuDeviceGetCount", &count);
  if (status != 0) return false;
  std::vector<Gpu> gpus;
  for (int index = 0; index < count && status == 0; ++index) {
    int device = 0;
    Gpu& gpu = gpus.emplace_back();
    status = call(driver.library, "cuDeviceGet", &device, index);
    for (const auto& [value, attribute] :
         {std::pair(&gpu.capability.major, attribute_capability_major),
          std::pair(&gpu.capability.minor, attribute_capability_minor)}) {
      if (status == 0)
        status = call(driver.library, "cuDeviceGetAttribute", value, attribute, device);
    }
    std::array<char, 256> name{};
    call(driver.library, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
    gpu.name = name.data();
  }
  driver.is_started = true;
  driver.status = status;
  driver.gpu_knowledge = status == 0 ? GpuKnowledge::exact : GpuKnowledge::unknown;
  driver.gpus = status == 0 ? std::move(gpus) : std::vector<Gpu>();
  return true;
}

/// The driver obeys it even in a privileged process, and an empty value hides every GPU.
void note_visible_devices(Driver& driver) {
  const std::optional<std::string> visible = os::unguarded_environment("CUDA_VISIBLE_DEVICES");
  driver.visible_devices = visible ? "CUDA_VISIBLE_DEVICES=" + quote(*visible) : "";
}

std::string jit_problem() {
  for (const char* name : {"CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"}) {
    if (os::unguarded_environment(name) == "1") return concat(name, "=1 turns it off");
  }
  return {};
}

/// The first that opens, of those that have not been skipped before.
Driver next_driver(const Process& process, const Settings& settings,
                   std::vector<SkippedDriver> skipped) {
  Driver driver;
  driver.was_sought = true;
  driver.jit_problem = jit_problem();
  driver.skipped = std::move(skipped);
  std::set<os::FileId> seen;
  const auto is_new = [&](const std::string& file) {
    const std::optional<os::FileStatus> status = os::file_status(file);
    return status && seen.insert(status->id).second;
  };
  for (const SkippedDriver& earlier : driver.skipped) is_new(earlier.path);
  for (const std::string& file : driver_files(process, settings)) {
    if (!is_new(file)) continue;
    const std::string path = os::real_path(file);
    Objection objection = is_in_stubs_folder(file) ? stub_objection() : open_driver(path, driver);
    if (!objection) break;
    driver.skipped.push_back({path, std::move(objection)});
  }
  if (driver.library == nullptr) driver.gpu_knowledge = GpuKnowledge::exact;
  return driver;
}

void initialise(Driver& driver) {
  note_visible_devices(driver);
  driver.is_started = true;
  driver.status = current_driver_status(driver);
  if (driver.status == 0 && !list_gpus(driver)) driver.status = driver_status::unknown;
  if (driver.status == driver_status::no_device) {
    driver.gpus.clear();
    driver.gpu_knowledge = GpuKnowledge::exact;
  }
}

bool is_mismatched(const Driver& driver) {
  return driver.status == driver_status::driver_mismatch ||
         driver.status == driver_status::no_forward_compatibility;
}

/// NVIDIA's driver keeps itself loaded once it has been asked to start.
bool stays_loaded(const Driver& driver) {
  os::close_library(driver.library);
  const std::vector<os::Module> modules = os::loaded_modules();
  return std::any_of(modules.begin(), modules.end(), [&](const os::Module& module) {
    return is_same_file(module.path, driver.path);
  });
}

std::optional<Driver> working_driver_behind(const Process& process, const Settings& settings,
                                            Driver failed) {
  std::string name_holder;
  for (;;) {
    if (stays_loaded(failed) && name_holder.empty()) name_holder = failed.path;
    if (!is_mismatched(failed)) return std::nullopt;
    failed.skipped.push_back(
        {failed.path, {Cause::failed_to_open, explain_driver_status(failed.status).cause}});
    Driver next = next_driver(process, settings, std::move(failed.skipped));
    if (next.library == nullptr) return std::nullopt;
    initialise(next);
    next.name_holder = name_holder;
    if (next.status == 0) return next;
    failed = std::move(next);
  }
}

}  // namespace

Driver find_driver(const Process& process, const Settings& settings) {
  return next_driver(process, settings, {});
}

bool has_other_driver(const Process& process, const Settings& settings, const Driver& driver) {
  const std::vector<std::string> files = driver_files(process, settings);
  return std::any_of(files.begin(), files.end(), [&](const std::string& file) {
    return os::file_status(file) && !is_in_stubs_folder(file) && !is_same_file(file, driver.path);
  });
}

void observe_gpus(const Process& process, Driver& driver) {
  if (driver.library == nullptr || driver.is_started) return;
  note_visible_devices(driver);
  if (list_gpus(driver) || driver.gpu_knowledge != GpuKnowledge::unknown) return;
  if (const std::optional<std::vector<InstalledGpu>> installed =
          installed_gpus(process, driver.path)) {
    const bool in_bus_order = os::unguarded_environment("CUDA_DEVICE_ORDER") == "PCI_BUS_ID";
    VisibleGpus visible =
        visible_gpus(*installed, os::unguarded_environment("CUDA_VISIBLE_DEVICES"), in_bus_order);
    driver.gpus = std::move(visible.gpus);
    driver.gpu_knowledge = visible.knowledge;
  }
}

void start_driver(const Process& process, const Settings& settings, Driver& driver) {
  if (driver.library == nullptr || driver.is_started) return;
  initialise(driver);
  if (!is_mismatched(driver)) return;
  if (std::optional<Driver> working = working_driver_behind(process, settings, driver)) {
    driver = std::move(*working);
  } else {
    // The fault to report is that of the one which the system would take.
    std::string error;
    driver.library = os::open_library(driver.path, error);
  }
}

int current_driver_status(const Driver& driver) { return call(driver.library, "cuInit", 0U); }

std::optional<os::Memory> gpu_memory(const Driver& driver) {
  os::Memory memory;
  if (call(driver.library, "cuMemGetInfo_v2", &memory.available, &memory.total) != 0) {
    return std::nullopt;
  }
  return memory;
}

}  // namespace cublas_lazy
