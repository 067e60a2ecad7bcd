// Finds the driver, and asks it about the GPUs.
#pragma once

#include <optional>

#include "loader/discover/places.hpp"
#include "loader/facts/facts.hpp"
#include "loader/os/os.hpp"

namespace cublas_lazy {

/// Opens the first real libcuda and reads its version. CUDA is not started.
Driver find_driver(const Process& process, const Settings& settings);

/// Whether one could take its place, should it fail to start.
bool has_other_driver(const Process& process, const Settings& settings, const Driver& driver);

/// Learns the GPUs without starting CUDA: from the driver if it already runs, else from NVML.
void observe_gpus(const Process& process, Driver& driver);

/// Calls cuInit, and learns exactly which GPUs are visible. A libcuda that does not suit the kernel
/// module gives way to a later one that does.
void start_driver(const Process& process, const Settings& settings, Driver& driver);

/// What cuInit says now: a forked child gets an error that its parent did not.
int current_driver_status(const Driver& driver);

/// The memory of the GPU whose context is current, if there is one.
std::optional<os::Memory> gpu_memory(const Driver& driver);

}  // namespace cublas_lazy
