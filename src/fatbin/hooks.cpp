// The entry points that only nvcc's generated code calls.
#include <cstdlib>

#include "src/core/errors.hpp"
#include "src/core/signatures.hpp"
#include "src/fatbin/registry.hpp"

namespace {

using namespace cublas_lazy;
using namespace cublas_lazy::fatbin;

/// What stood between <<< and >>>. Plain data, as a thread-local with a destructor would keep a
/// plug-in from being unloaded.
struct Configuration {
  uint3 grid;
  uint3 block;
  size_t shared_memory;
  cudaStream_t stream;
  Configuration* outer;  ///< Of a launch whose arguments are still being computed.
};

thread_local Configuration innermost;
thread_local size_t pending_launches = 0;

}  // namespace

// Holds the list that the stand-ins are made from to the definitions below.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) extern "C" Result name parameters;
#include "src/fatbin/hook_entries.inc"

// NOLINTBEGIN(bugprone-reserved-identifier): the names are nvcc's.
extern "C" {

void** __cudaRegisterFatBinary(void* fat_binary) { return add_module(fat_binary); }

void __cudaRegisterFatBinaryEnd(void** module) { add(module, End{}); }

void __cudaUnregisterFatBinary(void** module) { remove_module(module); }

char __cudaInitModule(void** module) { return load_module(module) ? 1 : 0; }

void __cudaRegisterFunction(void** module, const char* host_function, char* device_function,
                            const char* name, int thread_limit, uint3* thread, uint3* block,
                            dim3* block_size, dim3* grid_size, int* warp_size) {
  add(module, Kernel{host_function, device_function, name, thread_limit, thread, block, block_size,
                     grid_size, warp_size});
}

void __cudaRegisterVar(void** module, char* host_address, char* device_address, const char* name,
                       int is_external, size_t size, int is_constant, int is_global) {
  add(module, fatbin::Variable{false, host_address, device_address, name, is_external, size,
                               is_constant, is_global});
}

void __cudaRegisterManagedVar(void** module, void** host_address, char* device_address,
                              const char* name, int is_external, size_t size, int is_constant,
                              int is_global) {
  add(module, fatbin::Variable{true, host_address, device_address, name, is_external, size,
                               is_constant, is_global});
}

void __cudaRegisterTexture(void** module, const void* host_address, const void** device_address,
                           const char* name, int dimensions, int is_normalised, int is_external) {
  add(module,
      Reference{true, host_address, device_address, name, dimensions, is_normalised, is_external});
}

void __cudaRegisterSurface(void** module, const void* host_address, const void** device_address,
                           const char* name, int dimensions, int is_external) {
  add(module, Reference{false, host_address, device_address, name, dimensions, 0, is_external});
}

void __cudaRegisterHostVar(void** module, const char* name, char* host_address, size_t size) {
  add(module, HostVariable{name, host_address, size});
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_memory,
                                     cudaStream_t stream) {
  Configuration* outer = nullptr;
  if (pending_launches > 0) {
    outer = static_cast<Configuration*>(std::malloc(sizeof *outer));
    if (outer == nullptr) return failure<cudaError_t>(cudaErrorMemoryAllocation);
    *outer = innermost;
  }
  innermost = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_memory, stream, outer};
  ++pending_launches;
  return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_memory,
                                       void* stream) {
  if (pending_launches == 0) return failure<cudaError_t>(cudaErrorMissingConfiguration);
  --pending_launches;
  *grid = innermost.grid;
  *block = innermost.block;
  *shared_memory = innermost.shared_memory;
  *static_cast<cudaStream_t*>(stream) = innermost.stream;
  if (Configuration* outer = innermost.outer) {
    innermost = *outer;
    std::free(outer);
  }
  return cudaSuccess;
}

// The handle is the kernel's host address, which every runtime can launch. nvcc asks for it once
// and keeps it, so it must not depend on whether a runtime could be had at that moment.
cudaError_t __cudaGetKernel(const void** kernel, const void* host_function) {
  *kernel = host_function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_memory, cudaStream_t stream) {
  return slot_cudaLaunchKernel.target()(kernel, grid, block, arguments, shared_memory, stream);
}

cudaError_t __cudaLaunchKernel_ptsz(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                    size_t shared_memory, cudaStream_t stream) {
  return slot_cudaLaunchKernel_ptsz.target()(kernel, grid, block, arguments, shared_memory, stream);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
