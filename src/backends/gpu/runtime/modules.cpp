#include "src/backends/gpu/runtime/modules.hpp"

#include <map>

#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "loader/os/turn.hpp"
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

struct Loads {
  /// From 12 the driver has one for all contexts, whose kernels have handles.
  driver::CUlibrary library = nullptr;
  std::map<uint64_t, Loaded> by_generation;
};

struct Modules {
  os::Mutex mutex;
  std::map<uint64_t, Loads> by_image;
};

Shared<Modules> shared_modules("program's modules");

using ModulesLock = std::unique_lock<os::Mutex>;

/// A module that has not chosen the builtin runtime cannot do this as it goes, so others do it
/// later.
void unload_removed(Modules& all) {
  for (auto image = all.by_image.begin(); image != all.by_image.end();) {
    if (fatbin::is_registered(image->first)) {
      ++image;
      continue;
    }
    const Loads& loads = image->second;
    if (loads.library != nullptr) driver::newer::cuLibraryUnload(loads.library);
    for (const auto& [id, loaded] : loads.by_generation) {
      if (loads.library != nullptr || loaded.module == nullptr) continue;
      if (const ScopedContext alive(loaded.generation); alive)
        driver::cuModuleUnload(loaded.module);
    }
    image = all.by_image.erase(image);
  }
}

/// Without a library a second context would get its own copy of each variable, but the host has
/// only one pointer.
void require_one_context(const Loads& loads) {
  for (const auto& [id, loaded] : loads.by_generation) {
    require(loaded.module == nullptr || !ScopedContext(loaded.generation), cudaErrorNotSupported,
            "__managed__ variables on a second device need a driver for CUDA 12 or newer");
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

/// Null if the driver has no libraries, or cannot load this one.
driver::CUlibrary load_library(const fatbin::Image& image, const void* code) {
  std::optional<fatbin::UnifiedTable> table = fatbin::unified_table(image);
  auto option = driver::CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE;
  void* value = table ? &*table : nullptr;
  driver::CUlibrary library = nullptr;
  const int status = driver::newer::cuLibraryLoadData(&library, code, nullptr, nullptr, 0, &option,
                                                      &value, table ? 1 : 0);
  return status == 0 ? library : nullptr;
}

/// Gives up the lock while the driver loads, which may need the dynamic loader's. A plug-in holds
/// that one while it registers.
driver::CUmodule load_unlocked(const fatbin::Image& image, Loads& loads, bool has_managed,
                               ModulesLock& lock) {
  constexpr const char* failed = "the driver cannot load the program's device code";
  const void* code = static_cast<const FatBinaryWrapper*>(image.fat_binary)->image;
  if (loads.library == nullptr) {
    lock.unlock();
    driver::CUlibrary made = load_library(image, code);
    lock.lock();
    if (loads.library == nullptr) std::swap(loads.library, made);
    if (made != nullptr) driver::newer::cuLibraryUnload(made);
  }
  driver::CUlibrary library = loads.library;
  if (library == nullptr && has_managed) require_one_context(loads);
  lock.unlock();
  driver::CUmodule module = nullptr;
  if (library == nullptr) {
    module = load_module(code, failed);
  } else if (const int status = driver::newer::cuLibraryGetModule(&module, library); status != 0) {
    // Only this way gives the compiler's log.
    driver::cuModuleUnload(load_module(code, failed));
    check(status, failed);
  }
  lock.lock();
  return module;
}

Loaded& load(const fatbin::Image& image, const Generation& generation, ModulesLock& lock) {
  Modules& all = shared_modules.get();
  Loads& loads = all.by_image[image.id];
  Loaded& loaded = loads.by_generation[generation.id];
  if (loaded.module != nullptr) return loaded;
  loaded.generation = generation;
  require(static_cast<const FatBinaryWrapper*>(image.fat_binary)->magic == 0x466243b1,
          cudaErrorInvalidKernelImage, "the registered code is not a fat binary");
  lock.unlock();
  const Turn turn(loaded.loading_process, patience_for_compiling);
  const std::vector<fatbin::Variable> managed = fatbin::managed_variables(image);
  const OutsideCapture outside;
  lock.lock();
  if (loaded.module != nullptr) return loaded;
  driver::CUmodule module = load_unlocked(image, loads, !managed.empty(), lock);
  if (loaded.module != nullptr) {
    if (loads.library == nullptr) driver::cuModuleUnload(module);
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
      module_of(image, current_generation());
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

driver::CUmodule module_of(const fatbin::Image& image, const Generation& generation) {
  ModulesLock lock(shared_modules.get().mutex);
  return load(image, generation, lock).module;
}

driver::CUlibrary library_of(const fatbin::Image& image, const Generation& generation) {
  ModulesLock lock(shared_modules.get().mutex);
  load(image, generation, lock);
  return shared_modules.get().by_image[image.id].library;
}

driver::CUfunction kernel_of(const fatbin::Symbol& symbol, const void* host_function,
                             const Generation& generation) {
  ModulesLock lock(shared_modules.get().mutex);
  Loaded& loaded = load(symbol.image, generation, lock);
  if (driver::CUfunction known = loaded.kernels[host_function]) return known;
  // This is where a driver that loads lazily does its work.
  lock.unlock();
  const OutsideCapture outside;
  driver::CUfunction kernel = nullptr;
  check(driver::cuModuleGetFunction(&kernel, loaded.module, symbol.name),
        "the kernel cannot be loaded");
  lock.lock();
  return loaded.kernels[host_function] = kernel;
}

const void* host_function_of(driver::CUfunction function) {
  Modules& all = shared_modules.get();
  const std::lock_guard lock(all.mutex);
  for (const auto& [image, loads] : all.by_image) {
    for (const auto& [id, loaded] : loads.by_generation) {
      for (const auto& [host_function, its] : loaded.kernels) {
        if (its == function) return host_function;
      }
    }
  }
  return nullptr;
}

}  // namespace cublas_lazy::builtin
