#include "loader/facts/driver_status.hpp"

#include "loader/base/platform.hpp"
#include "loader/base/text.hpp"
#include "loader/catalog/toolkits.hpp"

namespace cublas_lazy {
namespace {

struct Hint {
  int status;
  const char* cause;
  const char* advice;
};

// The causes are those of Linux.
constexpr Hint hints[] = {
    {driver_status::out_of_memory, "it ran out of memory or address space",
     "Free GPU memory (nvidia-smi lists its users), or raise ulimit -v"},
    {driver_status::not_initialized, "this happens in a child forked after its parent started CUDA",
     "Fork before the first CUDA call, or start workers with exec"},
    {driver_status::system_not_ready,
     "the system is not ready, which on NVSwitch nodes means that the fabric manager is not "
     "running",
     "Start nvidia-fabricmanager, in the same version as the driver"},
    {driver_status::driver_mismatch, "libcuda and the kernel module are of different versions",
     "Reboot after a driver upgrade, or take any older libcuda off LD_LIBRARY_PATH"},
    {driver_status::no_forward_compatibility,
     "a forward-compatibility libcuda (cuda-compat) is in use on a GPU that does not support it",
     "Take the compat folder off the loader's path, or upgrade the driver"},
    {driver_status::unknown,
     "the nvidia_uvm kernel module is often missing, or stuck after suspend or a GPU fault",
     "Reload nvidia_uvm or reboot, and check that /dev/nvidia-uvm can be opened"},
};

}  // namespace

DriverFault explain_driver_status(int status) {
  if (status == driver_status::shut_down) {
    return {status, "the process is exiting, and the NVIDIA driver has shut down",
            "Make this call before main returns"};
  }
  const std::string failure = concat("the NVIDIA driver failed to start with error ", status);
  if (is_windows) return {status, failure, "Run nvidia-smi, and restart or reinstall the driver"};
  for (const Hint& hint : hints) {
    if (hint.status == status) return {status, concat(failure, ": ", hint.cause), hint.advice};
  }
  return {status, failure, "Run nvidia-smi, and look for NVRM lines in the kernel log"};
}

DriverFault driver_fault(const Driver& driver) {
  if (!driver.was_sought) return {};
  if (driver.path.empty()) {
    const char* advice =
        is_windows ? "Install NVIDIA's driver, on a machine with one of its GPUs"
                   : "Run on a GPU node, or give the container GPU access (docker run --gpus all)";
    if (driver.skipped.empty()) {
      return {driver_status::insufficient_driver,
              concat("no driver: NVIDIA's ", driver_soname, " is not on this node"), advice};
    }
    const auto& [path, objection] = driver.skipped[0];
    return {
        objection.cause == Cause::stub ? driver_status::stub : driver_status::insufficient_driver,
        concat("no driver: ", path, " was skipped because ", objection.reason), advice};
  }
  const bool sees_none = driver.gpu_knowledge == GpuKnowledge::exact && driver.gpus.empty();
  if (driver.status == driver_status::no_device || (driver.status == 0 && sees_none)) {
    if (driver.visible_devices.empty()) {
      return {driver_status::no_device, "no GPU: the driver is installed and sees none",
              "Ask the scheduler for a GPU, or check the card with nvidia-smi"};
    }
    return {driver_status::no_device, concat("no GPU is visible with ", driver.visible_devices),
            "Unset CUDA_VISIBLE_DEVICES, or name a GPU that this node has"};
  }
  return driver.status == 0 ? DriverFault{} : explain_driver_status(driver.status);
}

std::string driver_name(const Driver& driver) {
  const int branch = driver.release.major != 0 ? driver.release.major : driver_branch(driver.cuda);
  return branch != 0 ? std::to_string(branch) : "a driver for CUDA " + to_string(driver.cuda, 2);
}

}  // namespace cublas_lazy
