#include "src/fatbin/registry.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "loader/os/log.hpp"
#include "loader/os/os.hpp"
#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "src/core/bind.hpp"

namespace cublas_lazy::fatbin {
namespace {

struct Module {
  void* fat_binary;  ///< Our handle is the address of this, as the runtime's is.
  uint64_t id;
  const Anchor* owner;
  std::vector<Registration> registrations;
  std::optional<VendorRuntime> runtime;
  void** runtimes_handle;

  Image image() const { return {id, fat_binary}; }
};

/// A copy of the library that has chosen its runtime.
struct User {
  const Anchor* copy;
  std::optional<VendorRuntime> runtime;
};

struct Registry {
  os::Mutex mutex;
  std::map<uint64_t, Module> modules;
  uint64_t modules_added = 0;
  std::vector<User> users;
  /// Built at the first lookup after a change. Of modules with the same inline function or
  /// template, the first counts.
  std::map<const void*, Symbol> symbols;
};

Shared<Registry> shared_registry("device code");

std::atomic<bool> was_handed_over{false};
std::atomic<const ModuleLoader*> own_loader{nullptr};

Module& module_of(void** handle) { return *reinterpret_cast<Module*>(handle); }

void say_out_of_memory() noexcept {
  os::write_to_stderr("cublas_lazy: out of memory while registering kernels.\n");
}

std::optional<VendorRuntime> runtime_for(const Module& module, const std::vector<User>& users) {
  std::optional<VendorRuntime> first;
  for (const User& user : users) {
    if (user.copy == module.owner) return user.runtime;
    if (!first) first = user.runtime;
  }
  return first;
}

void move_to(const std::optional<VendorRuntime>& runtime, Module& module) {
  if (module.runtime == runtime) return;
  if (module.runtimes_handle != nullptr) module.runtime->remove_module(module.runtimes_handle);
  module.runtime = runtime;
  module.runtimes_handle = runtime ? runtime->add_module(module.fat_binary) : nullptr;
  if (module.runtimes_handle == nullptr) return;
  for (const Registration& registration : module.registrations)
    runtime->add(module.runtimes_handle, registration);
}

void follow_users(Registry& all) {
  for (auto& [id, module] : all.modules) move_to(runtime_for(module, all.users), module);
}

/// The runtime was loaded after the modules were, so its exit handlers run before theirs. This one
/// runs before both, and also when a plug-in that holds this library is unloaded.
void stop_using_runtime() {
  Registry& all = shared_registry.get();
  const std::lock_guard lock(all.mutex);
  const auto is_own = [](const User& user) { return user.copy == &cublas_lazy_anchor; };
  all.users.erase(std::remove_if(all.users.begin(), all.users.end(), is_own), all.users.end());
  follow_users(all);
}

void start_using(const std::optional<VendorRuntime>& runtime) {
  Registry& all = shared_registry.get();
  const std::lock_guard lock(all.mutex);
  if (was_handed_over) return;
  all.users.push_back({&cublas_lazy_anchor, runtime});
  follow_users(all);
  std::atexit(stop_using_runtime);
  was_handed_over = true;
}

void index_symbols(Registry& all) {
  std::map<const void*, Symbol> symbols;
  for (const auto& [id, module] : all.modules) {
    for (const Registration& registration : module.registrations) {
      if (const auto* kernel = std::get_if<Kernel>(&registration)) {
        symbols.emplace(kernel->host_function, Symbol{module.image(), kernel->name, true});
      } else if (const auto* variable = std::get_if<Variable>(&registration)) {
        symbols.emplace(variable->host_address, Symbol{module.image(), variable->name, false});
      }
    }
  }
  all.symbols = std::move(symbols);
}

std::vector<Variable> managed_in(const Module& module) {
  std::vector<Variable> managed;
  for (const Registration& registration : module.registrations) {
    const auto* variable = std::get_if<Variable>(&registration);
    if (variable != nullptr && variable->is_managed) managed.push_back(*variable);
  }
  return managed;
}

}  // namespace

void** add_module(void* fat_binary) noexcept {
  try {
    Registry& all = shared_registry.get();
    const std::lock_guard lock(all.mutex);
    const uint64_t id = ++all.modules_added;
    Module& module = all.modules[id] = {fat_binary, id, &cublas_lazy_anchor, {}, {}, nullptr};
    move_to(runtime_for(module, all.users), module);
    return &module.fat_binary;
  } catch (...) {
    say_out_of_memory();
    return nullptr;
  }
}

void add(void** module, const Registration& registration) noexcept {
  if (module == nullptr) return;
  try {
    Registry& all = shared_registry.get();
    const std::lock_guard lock(all.mutex);
    Module& ours = module_of(module);
    ours.registrations.push_back(registration);
    all.symbols.clear();
    if (ours.runtimes_handle != nullptr) ours.runtime->add(ours.runtimes_handle, registration);
  } catch (...) {
    say_out_of_memory();
  }
}

void remove_module(void** module) noexcept {
  if (module == nullptr) return;
  {
    Registry& all = shared_registry.get();
    const std::lock_guard lock(all.mutex);
    move_to(std::nullopt, module_of(module));
    const uint64_t id = module_of(module).id;
    all.modules.erase(id);
    all.symbols.clear();
  }
  if (const ModuleLoader* loader = own_loader) loader->unload_removed();
}

bool load_module(void** module) noexcept {
  // Binding any call that needs a GPU chooses the runtime, or says why there is none.
  if (module == nullptr || bind("cudaLaunchKernel").address == nullptr) {
    log_once(LogLevel::error, "without a GPU, the program's __managed__ variables have no address");
    return false;
  }
  // Not under the lock, since this starts CUDA.
  const Module& ours = module_of(module);
  if (const ModuleLoader* loader = own_loader) return loader->load(ours.image());
  return ours.runtimes_handle != nullptr && ours.runtime->load_module(ours.runtimes_handle);
}

bool were_handed_over() { return was_handed_over; }

void hand_over(const VendorRuntime& runtime) { start_using(runtime); }

void hand_over(const ModuleLoader* loader) {
  own_loader = loader;
  start_using(std::nullopt);
}

std::optional<Symbol> find_symbol(const void* address) {
  if (address == nullptr) return std::nullopt;
  Registry& all = shared_registry.get();
  const std::lock_guard lock(all.mutex);
  if (all.symbols.empty()) index_symbols(all);
  if (const auto found = all.symbols.find(address); found != all.symbols.end())
    return found->second;
  for (const auto& [id, module] : all.modules) {
    for (const Variable& variable : managed_in(module)) {
      if (*static_cast<void**>(variable.host_address) == address)
        return Symbol{module.image(), variable.name, false};
    }
  }
  return std::nullopt;
}

std::vector<Variable> managed_variables(const Image& image) {
  Registry& all = shared_registry.get();
  const std::lock_guard lock(all.mutex);
  return managed_in(all.modules.at(image.id));
}

std::optional<UnifiedTable> unified_table(const Image& image) {
  Registry& all = shared_registry.get();
  const std::lock_guard lock(all.mutex);
  for (const Registration& registration : all.modules.at(image.id).registrations) {
    if (const auto* table = std::get_if<UnifiedTable>(&registration)) return *table;
  }
  return std::nullopt;
}

bool is_registered(uint64_t image_id) {
  Registry& all = shared_registry.get();
  const std::lock_guard lock(all.mutex);
  return all.modules.count(image_id) > 0;
}

}  // namespace cublas_lazy::fatbin
