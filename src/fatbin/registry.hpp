// The device code that nvcc's start-up code registers. It is only noted down until a runtime is in
// use, so that nothing loads before main, and is then handed to that one runtime.
#pragma once

#include <cstddef>
#include <memory>
#include <variant>

namespace cublas_lazy::fatbin {

// The arguments of the __cudaRegister* calls. What they point to lives as long as the module.

struct Kernel {
  const char* host_function;
  char* device_function;
  const char* name;
  int thread_limit;
  void* thread;
  void* block;
  void* block_size;
  void* grid_size;
  int* warp_size;
};

struct Variable {
  bool is_managed;
  void* host_address;
  char* device_address;
  const char* name;
  int is_external;
  size_t size;
  int is_constant;
  int is_global;
};

/// A texture or surface reference, which runtimes have up to 11.
struct Reference {
  bool is_texture;
  const void* host_address;
  const void** device_address;
  const char* name;
  int dimensions;
  int is_normalised;
  int is_external;
};

struct HostVariable {
  const char* name;
  char* host_address;
  size_t size;
};

struct End {};

using Registration = std::variant<Kernel, Variable, Reference, HostVariable, End>;

/// Gives the handle that the other calls take.
void** add_module(void* fat_binary) noexcept;
void add(void** module, const Registration& registration) noexcept;
void remove_module(void** module) noexcept;

/// Makes the runtime load a module, which gives its managed variables their addresses.
bool load_module(void** module) noexcept;

/// Who registrations are handed to. Its handles for modules are its own.
class Runtime {
 public:
  virtual ~Runtime() = default;
  virtual void** add_module(void* fat_binary) = 0;
  virtual void add(void** module, const Registration& registration) = 0;
  virtual void remove_module(void** module) noexcept = 0;
  virtual bool load_module(void** module) noexcept = 0;
};

std::unique_ptr<Runtime> vendor_runtime(void* library);

/// Must come before the first call into the runtime. Only the first has an effect.
void hand_over(std::unique_ptr<Runtime> runtime);
bool were_handed_over();

}  // namespace cublas_lazy::fatbin
