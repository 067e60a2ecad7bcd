#include "src/fatbin/registry.hpp"

#include <cstdlib>
#include <list>
#include <mutex>
#include <utility>
#include <vector>

#include "loader/os/log.hpp"
#include "loader/os/os.hpp"
#include "loader/os/published.hpp"
#include "src/core/bind.hpp"

namespace cublas_lazy::fatbin {
namespace {

struct Module {
  void* fat_binary;  ///< Our handle is the address of this, as the runtime's is.
  void** runtimes_handle = nullptr;
  std::vector<Registration> waiting;
};

struct Registry {
  std::mutex mutex;
  std::list<Module> modules;
  std::unique_ptr<Runtime> runtime;
  std::atomic<bool> was_handed_over{false};
};

Published<Registry> published_registry;

Registry& registry() {
  return published_registry.get_or_make([] { return std::make_unique<Registry>(); });
}

Module& module_of(void** handle) { return *reinterpret_cast<Module*>(handle); }

void say_out_of_memory() noexcept {
  os::write_to_stderr("cublas_lazy: out of memory while registering kernels.\n");
}

/// The runtime was loaded after the modules were, so its exit handlers run before theirs. This one
/// runs before both, and also when a plug-in that holds this library is unloaded.
void take_back() {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  for (Module& module : all.modules) {
    if (module.runtimes_handle != nullptr) all.runtime->remove_module(module.runtimes_handle);
    module.runtimes_handle = nullptr;
  }
}

}  // namespace

void** add_module(void* fat_binary) noexcept {
  try {
    Registry& all = registry();
    const std::lock_guard lock(all.mutex);
    Module& module = all.modules.emplace_back(Module{fat_binary, nullptr, {}});
    if (all.runtime) module.runtimes_handle = all.runtime->add_module(fat_binary);
    return &module.fat_binary;
  } catch (...) {
    say_out_of_memory();
    return nullptr;
  }
}

void add(void** module, const Registration& registration) noexcept {
  if (module == nullptr) return;
  try {
    Registry& all = registry();
    const std::lock_guard lock(all.mutex);
    Module& ours = module_of(module);
    if (!all.runtime) ours.waiting.push_back(registration);
    if (ours.runtimes_handle != nullptr) all.runtime->add(ours.runtimes_handle, registration);
  } catch (...) {
    say_out_of_memory();
  }
}

void remove_module(void** module) noexcept {
  if (module == nullptr) return;
  Registry& all = *published_registry.get();
  const std::lock_guard lock(all.mutex);
  if (void** theirs = module_of(module).runtimes_handle) all.runtime->remove_module(theirs);
  all.modules.remove_if([&](const Module& ours) { return &ours.fat_binary == module; });
}

bool load_module(void** module) noexcept {
  // Binding any call that needs a GPU chooses the runtime, or says why there is none.
  if (module == nullptr || bind("cudaLaunchKernel").address == nullptr) {
    log_once(LogLevel::error, "without a GPU, the program's __managed__ variables have no address");
    return false;
  }
  // Not under the lock, since this starts CUDA.
  void** theirs = module_of(module).runtimes_handle;
  return theirs != nullptr && published_registry.get()->runtime->load_module(theirs);
}

bool were_handed_over() { return registry().was_handed_over; }

void hand_over(std::unique_ptr<Runtime> chosen) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  if (all.runtime) return;
  all.runtime = std::move(chosen);
  Runtime& runtime = *all.runtime;
  for (Module& module : all.modules) {
    module.runtimes_handle = runtime.add_module(module.fat_binary);
    for (const Registration& registration : std::exchange(module.waiting, {})) {
      if (module.runtimes_handle != nullptr) runtime.add(module.runtimes_handle, registration);
    }
  }
  if (!all.modules.empty()) std::atexit(take_back);
  all.was_handed_over = true;
}

}  // namespace cublas_lazy::fatbin
