#include "src/backends/gpu/runtime/modules.hpp"

#include <map>
#include <mutex>

#include "loader/base/text.hpp"
#include "loader/os/log.hpp"
#include "loader/os/published.hpp"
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
  Generation generation;
  driver::CUmodule module;
  std::map<const void*, driver::CUfunction> kernels;
};

struct Module {
  void* fat_binary = nullptr;  ///< The handle is the address of this.
  std::vector<fatbin::Variable> managed;
  std::vector<Loaded> loads;
};

struct Symbol {
  Module* module;
  const char* name;
  bool is_kernel;
};

struct Modules {
  std::mutex mutex;
  /// Several modules can have the same inline function or template.
  std::multimap<const void*, Symbol> symbols;
};

Published<Modules> published_modules;

Modules& modules() {
  return published_modules.get_or_make([] { return std::make_unique<Modules>(); });
}

void give_addresses(const Module& module, driver::CUmodule loaded) {
  for (const fatbin::Variable& variable : module.managed) {
    size_t size = 0;
    check(driver::cuModuleGetGlobal_v2(static_cast<void**>(variable.host_address), &size, loaded,
                                       variable.name),
          "a __managed__ variable is not in its module");
  }
}

/// Gives up the lock while the driver loads, which may need the dynamic loader's. A plug-in holds
/// that one while it registers.
Loaded& load(Module& module, const Generation& generation, std::unique_lock<std::mutex>& lock) {
  const auto find = [&]() -> Loaded* {
    for (Loaded& loaded : module.loads) {
      if (loaded.generation.id == generation.id) return &loaded;
      // A second context would get its own copy of each variable, but the host has only one
      // pointer.
      require(module.managed.empty() || !ScopedContext(loaded.generation), cudaErrorNotSupported,
              "the builtin backend gives __managed__ variables to only one device");
    }
    return nullptr;
  };
  if (Loaded* known = find()) return *known;
  const auto* wrapper = static_cast<const FatBinaryWrapper*>(module.fat_binary);
  require(wrapper->magic == 0x466243b1, cudaErrorInvalidKernelImage,
          "the registered code is not a fat binary");
  lock.unlock();
  driver::CUmodule loaded =
      load_module(wrapper->image, "the driver cannot load the program's device code");
  lock.lock();
  if (Loaded* known = find()) {
    driver::cuModuleUnload(loaded);
    return *known;
  }
  give_addresses(module, loaded);
  return module.loads.emplace_back(Loaded{generation, loaded, {}});
}

class BuiltinRuntime final : public fatbin::Runtime {
 public:
  void** add_module(void* fat_binary) override {
    return &(new Module{fat_binary, {}, {}})->fat_binary;
  }

  void add(void** handle, const fatbin::Registration& registration) override {
    Module& module = module_of(handle);
    Modules& all = modules();
    const std::lock_guard lock(all.mutex);
    if (const auto* kernel = std::get_if<fatbin::Kernel>(&registration)) {
      all.symbols.emplace(kernel->host_function, Symbol{&module, kernel->name, true});
    } else if (const auto* variable = std::get_if<fatbin::Variable>(&registration)) {
      if (variable->is_managed) module.managed.push_back(*variable);
      all.symbols.emplace(variable->host_address, Symbol{&module, variable->name, false});
    }
  }

  void remove_module(void** handle) noexcept override {
    const std::unique_ptr<Module> module(&module_of(handle));
    Modules* all = published_modules.get();
    if (all == nullptr) return;
    const std::lock_guard lock(all->mutex);
    for (auto symbol = all->symbols.begin(); symbol != all->symbols.end();) {
      symbol =
          symbol->second.module == module.get() ? all->symbols.erase(symbol) : std::next(symbol);
    }
    for (const Loaded& loaded : module->loads) {
      if (const ScopedContext alive(loaded.generation); alive)
        driver::cuModuleUnload(loaded.module);
    }
  }

  bool load_module(void** handle) noexcept override {
    try {
      try {
        const Generation generation = current_generation();
        std::unique_lock lock(modules().mutex);
        load(module_of(handle), generation, lock);
        return true;
      } catch (const DriverError& error) {
        reject(error.status, error.what, error.details);
      }
    } catch (...) {
      failure<cudaError_t>(status_of_current_exception("cudaInitModule"));
      return false;
    }
  }

 private:
  static Module& module_of(void** handle) { return *reinterpret_cast<Module*>(handle); }
};

}  // namespace

driver::CUfunction find_kernel(const void* host_function) {
  const Generation generation = current_generation();
  Modules& all = modules();
  std::unique_lock lock(all.mutex);
  const auto found = all.symbols.find(host_function);
  require(found != all.symbols.end() && found->second.is_kernel, cudaErrorInvalidDeviceFunction,
          "no kernel was registered at this address");
  const Symbol symbol = found->second;
  Loaded& loaded = load(*symbol.module, generation, lock);
  driver::CUfunction& kernel = loaded.kernels[host_function];
  if (kernel == nullptr) {
    const OutsideCapture outside;
    check(driver::cuModuleGetFunction(&kernel, loaded.module, symbol.name),
          "the kernel cannot be loaded");
  }
  return kernel;
}

DeviceVariable find_variable(const void* host_address) {
  const Generation generation = current_generation();
  Modules& all = modules();
  std::unique_lock lock(all.mutex);
  // Source code names a managed variable by where it lies, and not by the pointer to it.
  auto found = all.symbols.find(host_address);
  for (auto entry = all.symbols.begin(); entry != all.symbols.end() && found == all.symbols.end();
       ++entry) {
    for (const fatbin::Variable& variable : entry->second.module->managed) {
      if (variable.host_address == entry->first &&
          *static_cast<void**>(variable.host_address) == host_address)
        found = entry;
    }
  }
  require(host_address != nullptr && found != all.symbols.end() && !found->second.is_kernel,
          cudaErrorInvalidSymbol, "no variable was registered at this address");
  const Symbol symbol = found->second;
  DeviceVariable variable{};
  check(driver::cuModuleGetGlobal_v2(&variable.address, &variable.size,
                                     load(*symbol.module, generation, lock).module, symbol.name),
        "the variable is not in its module");
  return variable;
}

std::unique_ptr<fatbin::Runtime> kernel_runtime() { return std::make_unique<BuiltinRuntime>(); }

}  // namespace cublas_lazy::builtin
