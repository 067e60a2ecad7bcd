#include "src/kernels/registry.hpp"

#include <cstdlib>
#include <list>
#include <mutex>

#include "loader/log.hpp"
#include "loader/os.hpp"
#include "loader/published.hpp"
#include "src/bind.hpp"

namespace cublas_lazy::kernels {
namespace {

/// The runtime's registration calls. They are looked up before our lock is taken: a plug-in
/// registers under the dynamic loader's lock, which a lookup needs too.
class Runtime {
 public:
  explicit Runtime(void* library)
      : add_module_(os::find_symbol(library, "__cudaRegisterFatBinary")),
        end_module_(os::find_symbol(library, "__cudaRegisterFatBinaryEnd")),
        remove_module_(os::find_symbol(library, "__cudaUnregisterFatBinary")),
        load_module_(os::find_symbol(library, "__cudaInitModule")),
        add_kernel_(os::find_symbol(library, "__cudaRegisterFunction")),
        add_variable_(os::find_symbol(library, "__cudaRegisterVar")),
        add_managed_(os::find_symbol(library, "__cudaRegisterManagedVar")),
        add_texture_(os::find_symbol(library, "__cudaRegisterTexture")),
        add_surface_(os::find_symbol(library, "__cudaRegisterSurface")),
        add_host_variable_(os::find_symbol(library, "__cudaRegisterHostVar")) {}

  void** add_module(void* fat_binary) const { return call<void**>(add_module_, fat_binary); }
  void remove_module(void** module) const { call(remove_module_, module); }
  bool load_module(void** module) const { return call<char>(load_module_, module) != 0; }

  void add(void** module, const Registration& registration) const {
    std::visit([&](const auto& arguments) { this->pass(module, arguments); }, registration);
  }

 private:
  /// What a runtime cannot register stays unknown to it, and the calls that use it fail.
  template <class Result = void, class... Arguments>
  static Result call(void* function, Arguments... arguments) {
    if (function == nullptr) return Result();
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }

  void pass(void** module, const Kernel& k) const {
    call(add_kernel_, module, k.host_function, k.device_function, k.name, k.thread_limit, k.thread,
         k.block, k.block_size, k.grid_size, k.warp_size);
  }

  void pass(void** module, const Variable& v) const {
    call(v.is_managed ? add_managed_ : add_variable_, module, v.host_address, v.device_address,
         v.name, v.is_external, v.size, v.is_constant, v.is_global);
  }

  void pass(void** module, const Reference& r) const {
    if (r.is_texture) {
      call(add_texture_, module, r.host_address, r.device_address, r.name, r.dimensions,
           r.is_normalised, r.is_external);
    } else {
      call(add_surface_, module, r.host_address, r.device_address, r.name, r.dimensions,
           r.is_external);
    }
  }

  void pass(void** module, const HostVariable& v) const {
    call(add_host_variable_, module, v.name, v.host_address, v.size);
  }

  void pass(void** module, const End& /*end*/) const { call(end_module_, module); }

  void* add_module_;
  void* end_module_;
  void* remove_module_;
  void* load_module_;
  void* add_kernel_;
  void* add_variable_;
  void* add_managed_;
  void* add_texture_;
  void* add_surface_;
  void* add_host_variable_;
};

struct Module {
  void* fat_binary;  ///< Our handle is the address of this, as the runtime's is.
  void** runtimes_handle = nullptr;
  std::vector<Registration> waiting;
};

struct Registry {
  std::mutex mutex;
  std::list<Module> modules;
  std::optional<Runtime> runtime;
  std::atomic<bool> was_handed_over{false};
};

Published<Registry> published;

Registry& registry() {
  return published.get_or_make([] { return std::make_unique<Registry>(); });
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
  Registry& all = *published.get();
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
  return theirs != nullptr && published.get()->runtime->load_module(theirs);
}

void hand_over(const Report& report) {
  const Candidate* chosen = report.chosen(Component::runtime);
  if (chosen == nullptr || chosen->library == nullptr || registry().was_handed_over) return;
  const Runtime runtime(chosen->library);
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  if (all.runtime) return;
  all.runtime = runtime;
  for (Module& module : all.modules) {
    module.runtimes_handle = runtime.add_module(module.fat_binary);
    for (const Registration& registration : std::exchange(module.waiting, {})) {
      if (module.runtimes_handle != nullptr) runtime.add(module.runtimes_handle, registration);
    }
  }
  if (!all.modules.empty()) std::atexit(take_back);
  all.was_handed_over = true;
}

}  // namespace cublas_lazy::kernels
