// Lists the GPUs through NVML, which unlike cuInit leaves CUDA usable in forked children.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loader/discover/places.hpp"
#include "loader/facts/facts.hpp"

namespace cublas_lazy {

struct InstalledGpu {
  Gpu gpu;
  std::string uuid;
};

/// In PCI bus order; nothing if NVML is absent or fails.
std::optional<std::vector<InstalledGpu>> installed_gpus(const Process& process,
                                                        const std::string& driver_path);

struct VisibleGpus {
  std::vector<Gpu> gpus;
  GpuKnowledge knowledge;
};

/// Applies CUDA_VISIBLE_DEVICES, which NVML ignores, as far as that can be done without CUDA.
VisibleGpus visible_gpus(const std::vector<InstalledGpu>& installed,
                         const std::optional<std::string>& visible_devices, bool in_bus_order);

}  // namespace cublas_lazy
