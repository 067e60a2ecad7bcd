#include "tests/support/machine.hpp"

#include <dlfcn.h>

#include <stdexcept>

#ifndef _WIN32
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace cublas_lazy::test {
namespace {

constexpr int stub_library = 34, no_device = 100;

template <class... Arguments>
int call(void* driver, const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name))(arguments...);
}

Machine ask(const char* driver_name) {
  constexpr int capability_major = 75, capability_minor = 76;
  Machine machine;
  void* driver = dlopen(driver_name, RTLD_NOW);
  if (driver == nullptr) return machine;
  machine.driver_status = call(driver, "cuInit", 0U);
  machine.has_driver = machine.driver_status != stub_library;
  if (machine.driver_status != 0) return machine;
  int major = 0, minor = 0;
  call(driver, "cuDriverGetVersion", &machine.driver_cuda);
  call(driver, "cuDeviceGetAttribute", &major, capability_major, 0);
  call(driver, "cuDeviceGetAttribute", &minor, capability_minor, 0);
  call(driver, "cuDeviceTotalMem_v2", &machine.memory, 0);
  machine.capability = 10 * major + minor;
  return machine;
}

#ifdef _WIN32
Machine probe() { return ask("nvcuda.dll"); }
#else
/// In a child, so that the product still meets a driver that nobody has loaded or started.
Machine probe() {
  void* shared =
      mmap(nullptr, sizeof(Machine), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = fork();
  if (child == 0) {
    *static_cast<Machine*>(shared) = ask("libcuda.so.1");
    _exit(0);
  }
  int status = -1;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error("asking the driver about this machine failed");
  return *static_cast<Machine*>(shared);
}
#endif

}  // namespace

std::string Machine::lacks_gpu() const {
  if (!has_driver || driver_status == no_device) return "this machine has no GPU";
  return driver_status != 0 ? "the driver fails with error " + std::to_string(driver_status) : "";
}

std::string Machine::lacks_memory(size_t gigabytes) const {
  if (capability == 0) return lacks_gpu();
  return memory >> 30U < gigabytes
             ? "the GPU is too small: it takes " + std::to_string(gigabytes) + " GB"
             : "";
}

std::string Machine::cannot_run(const std::string& kit) const {
  if (capability == 0) return lacks_gpu();
  const int major = std::stoi(kit);
  // From 11, a driver runs every later release of its own major.
  const int least_driver = major * 1000 + (major < 11 ? 10 * std::stoi(kit.substr(3)) : 0);
  const int least_capability = major >= 13 ? 75 : major == 12 ? 50 : 35;
  const bool fits = driver_cuda >= least_driver && capability >= least_capability;
  return fits ? "" : "the driver or the GPU is too old for kit " + kit;
}

const Machine& this_machine() {
  static const Machine machine = probe();
  return machine;
}

}  // namespace cublas_lazy::test
