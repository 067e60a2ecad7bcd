#include "loader/discover/nvml.hpp"

#include <array>

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/discover/call_by_name.hpp"
#include "loader/os/read_library.hpp"

namespace cublas_lazy {
namespace {

constexpr int no_permission = 4;

std::string device_text(void* nvml, const char* name, void* device) {
  std::array<char, 256> text{};
  call(nvml, name, device, text.data(), static_cast<unsigned>(text.size() - 1));
  return text.data();
}

std::optional<std::vector<InstalledGpu>> list_devices(void* nvml) {
  unsigned count = 0;
  if (call(nvml, "nvmlDeviceGetCount_v2", &count) != 0) return std::nullopt;
  std::vector<InstalledGpu> installed;
  for (unsigned index = 0; index < count; ++index) {
    void* device = nullptr;
    const int status = call(nvml, "nvmlDeviceGetHandleByIndex_v2", index, &device);
    if (status == no_permission) continue;  // A scheduler gave it to another job.
    Version capability;
    if (status != 0 || call(nvml, "nvmlDeviceGetCudaComputeCapability", device, &capability.major,
                            &capability.minor) != 0) {
      return std::nullopt;
    }
    installed.push_back({{device_text(nvml, "nvmlDeviceGetName", device), capability},
                         device_text(nvml, "nvmlDeviceGetUUID", device)});
  }
  return installed;
}

/// Only the one that came with this driver speaks for it, so no other is tried while it exists.
void* open_nvml(const Process& process, const std::string& driver_path) {
  std::vector<std::string> folders{parent_folder(driver_path)};
  // A forward-compatibility libcuda comes without one.
  if (file_name(folders[0]) == "compat") folders = driver_folders(process);
  for (const std::string& folder : folders) {
    const std::string path = join_path(folder, nvml_soname);
    std::string error;
    if (file_name(folder) == "stubs" || !read_library(path).defect.empty()) continue;
    if (void* nvml = os::open_library(path, error)) return nvml;
  }
  return nullptr;
}

}  // namespace

std::optional<std::vector<InstalledGpu>> installed_gpus(const Process& process,
                                                        const std::string& driver_path) {
  void* nvml = open_nvml(process, driver_path);
  if (call(nvml, "nvmlInit_v2") != 0) return std::nullopt;
  std::optional<std::vector<InstalledGpu>> installed = list_devices(nvml);
  call(nvml, "nvmlShutdown");
  return installed;
}

VisibleGpus visible_gpus(const std::vector<InstalledGpu>& installed,
                         const std::optional<std::string>& visible_devices, bool in_bus_order) {
  std::vector<Gpu> all;
  all.reserve(installed.size());
  for (const InstalledGpu& entry : installed) all.push_back(entry.gpu);
  if (!visible_devices) return {all, GpuKnowledge::exact};
  if (visible_devices->empty() || starts_with(*visible_devices, "-"))
    return {{}, GpuKnowledge::exact};

  // By default CUDA numbers the fastest first, an order that only it knows.
  const bool are_alike = std::all_of(
      all.begin(), all.end(), [&](const Gpu& gpu) { return gpu.capability == all[0].capability; });
  std::vector<Gpu> named;
  for (const std::string_view word : split(*visible_devices, ", ")) {
    const std::optional<ParsedVersion> number = parse_version(word);
    const auto index = static_cast<size_t>(number ? number->version.major : 0);
    const auto by_uuid = std::find_if(installed.begin(), installed.end(), [&](const auto& entry) {
      return starts_with(entry.uuid, word);
    });
    if (number && number->parts == 1 && index < all.size() && (in_bus_order || are_alike)) {
      named.push_back(all[index]);
    } else if (!number && by_uuid != installed.end()) {
      named.push_back(by_uuid->gpu);
    } else {
      return {all, GpuKnowledge::superset};
    }
  }
  return {named, GpuKnowledge::exact};
}

}  // namespace cublas_lazy
