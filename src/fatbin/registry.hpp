// The device code of all modules in the process. It is only noted down until a runtime is in use,
// so that nothing loads before main.
//
// One of NVIDIA's runtimes is handed the code of the modules that use it, and of those that have
// not chosen yet. The builtin runtime looks symbols up here.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "src/fatbin/registration.hpp"
#include "src/fatbin/vendor_runtime.hpp"

namespace cublas_lazy::fatbin {

/// Gives the handle that the other calls take.
void** add_module(void* fat_binary) noexcept;
void add(void** module, const Registration& registration) noexcept;
void remove_module(void** module) noexcept;

/// Makes the runtime load a module, which gives its managed variables their addresses.
bool load_module(void** module) noexcept;

struct Image {
  uint64_t id;  ///< Never reused.
  const void* fat_binary;
};

/// The builtin runtime's side.
struct ModuleLoader {
  bool (*load)(const Image& image) noexcept;
  void (*unload_removed)() noexcept;
};

/// One of these must come before this module's first call into its runtime. Only the first has an
/// effect. The cpu backend has no loader.
void hand_over(const VendorRuntime& runtime);
void hand_over(const ModuleLoader* loader);
bool were_handed_over();

struct Symbol {
  Image image;
  const char* name;
  bool is_kernel;
};

/// By its host address, or for a managed variable also by where it lies.
std::optional<Symbol> find_symbol(const void* address);

std::vector<Variable> managed_variables(const Image& image);
std::optional<UnifiedTable> unified_table(const Image& image);
bool is_registered(uint64_t image_id);

}  // namespace cublas_lazy::fatbin
