// What nvcc's start-up code registers.
#pragma once

#include <cstddef>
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

/// For function pointers that are the same on the host and the device. It is laid out as the driver
/// takes it.
struct UnifiedTable {
  void* functions;
  size_t function_window_bytes;
  void* data;
  size_t data_window_bytes;
};

struct End {};

using Registration = std::variant<Kernel, Variable, Reference, HostVariable, UnifiedTable, End>;

}  // namespace cublas_lazy::fatbin
