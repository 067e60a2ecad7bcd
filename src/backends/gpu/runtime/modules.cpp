#include "src/backends/gpu/runtime/modules.hpp"

#include <map>

#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "loader/os/turn.hpp"
#include "src/backends/gpu/launch/context.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/launch/load_module.hpp"
#include "src/backends/gpu/runtime/runtime.hpp"

namespace cublas_lazy::builtin {
namespace {

/// What nvcc's start-up code registers.
struct FatBinaryWrapper {
  int magic;
  int version;
  const void* image;
};

struct Loaded {
  Generation generation{};
  std::atomic<long> loading_process{0};
  driver::CUmodule module = nullptr;
  std::map<const void*, driver::CUfunction> kernels;
};

struct Modules {
  os::Mutex mutex;
  /// By image, and then by generation.
  std::map<uint64_t, std::map<uint64_t, Loaded>> loads;
};

Shared<Modules> shared_modules("program's modules");

using ModulesLock = std::unique_lock<os::Mutex>;

/// A module that has not chosen the builtin runtime cannot do this as it goes, so others do it
/// later.
void unload_removed(Modules& all) {
  for (auto image = all.loads.begin(); image != all.loads.end();) {
    if (fatbin::is_registered(image->first)) {
      ++image;
      continue;
    }
    for (const auto& [id, loaded] : image->second) {
      if (const ScopedContext alive(loaded.generation); alive && loaded.module != nullptr)
        driver::cuModuleUnload(loaded.module);
    }
    image = all.loads.erase(image);
  }
}

/// A second context would get its own copy of each variable, but the host has only one pointer.
void require_one_context(const std::map<uint64_t, Loaded>& loads) {
  for (const auto& [id, loaded] : loads) {
    require(loaded.module == nullptr || !ScopedContext(loaded.generation), cudaErrorNotSupported,
            "the builtin backend gives __managed__ variables to only one device");
  }
}

void give_addresses(const std::vector<fatbin::Variable>& managed, driver::CUmodule module) {
  for (const fatbin::Variable& variable : managed) {
    size_t size = 0;
    check(driver::cuModuleGetGlobal_v2(static_cast<void**>(variable.host_address), &size, module,
                                       variable.name),
          "a __managed__ variable is not in its module");
  }
}

/// Gives up the lock while the driver loads, which may need the dynamic loader's. A plug-in holds
/// that one while it registers.
Loaded& load(const fatbin::Image& image, const Generation& generation, ModulesLock& lock) {
  Modules& all = shared_modules.get();
  Loaded& loaded = all.loads[image.id][generation.id];
  if (loaded.module != nullptr) return loaded;
  loaded.generation = generation;
  const auto* wrapper = static_cast<const FatBinaryWrapper*>(image.fat_binary);
  require(wrapper->magic == 0x466243b1, cudaErrorInvalidKernelImage,
          "the registered code is not a fat binary");
  lock.unlock();
  const Turn turn(loaded.loading_process, patience_for_compiling);
  const std::vector<fatbin::Variable> managed = fatbin::managed_variables(image);
  lock.lock();
  if (loaded.module != nullptr) return loaded;
  if (!managed.empty()) require_one_context(all.loads[image.id]);
  lock.unlock();
  driver::CUmodule module =
      load_module(wrapper->image, "the driver cannot load the program's device code");
  lock.lock();
  const OutsideCapture outside;
  if (loaded.module != nullptr) {
    driver::cuModuleUnload(module);
    return loaded;
  }
  give_addresses(managed, module);
  loaded.module = module;
  unload_removed(all);
  return loaded;
}

bool load_for_managed_variables(const fatbin::Image& image) noexcept {
  try {
    try {
      const Generation generation = current_generation();
      ModulesLock lock(shared_modules.get().mutex);
      load(image, generation, lock);
      return true;
    } catch (const DriverError& error) {
      reject(error.status, error.what, error.details);
    }
  } catch (...) {
    failure<cudaError_t>(status_of_current_exception("cudaInitModule"));
    return false;
  }
}

void unload_removed_now() noexcept {
  try {
    Modules& all = shared_modules.get();
    const std::lock_guard lock(all.mutex);
    unload_removed(all);
  } catch (...) {
    return;  // Out of memory. The next load does it.
  }
}

}  // namespace

const fatbin::ModuleLoader module_loader{load_for_managed_variables, unload_removed_now};

driver::CUfunction find_kernel(const void* host_function) {
  const Generation generation = current_generation();
  const std::optional<fatbin::Symbol> symbol = fatbin::find_symbol(host_function);
  // Newer runtimes take any other address for a handle.
  const bool is_bad_handle = CUDART_VERSION >= 12080 && host_function != nullptr;
  require(symbol && symbol->is_kernel,
          is_bad_handle ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction,
          "no kernel was registered at this address");
  ModulesLock lock(shared_modules.get().mutex);
  Loaded& loaded = load(symbol->image, generation, lock);
  if (driver::CUfunction known = loaded.kernels[host_function]) return known;
  // This is where a driver that loads lazily does its work.
  lock.unlock();
  driver::CUfunction kernel = nullptr;
  const OutsideCapture outside;
  check(driver::cuModuleGetFunction(&kernel, loaded.module, symbol->name),
        "the kernel cannot be loaded");
  lock.lock();
  return loaded.kernels[host_function] = kernel;
}

DeviceVariable find_variable(const void* host_address) {
  const Generation generation = current_generation();
  const std::optional<fatbin::Symbol> symbol = fatbin::find_symbol(host_address);
  require(symbol && !symbol->is_kernel, cudaErrorInvalidSymbol,
          "no variable was registered at this address");
  ModulesLock lock(shared_modules.get().mutex);
  DeviceVariable variable{};
  check(driver::cuModuleGetGlobal_v2(&variable.address, &variable.size,
                                     load(symbol->image, generation, lock).module, symbol->name),
        "the variable is not in its module");
  return variable;
}

}  // namespace cublas_lazy::builtin
