// The entry points that only nvcc's generated code calls.
#include <memory>

#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "src/core/errors.hpp"
#include "src/core/signatures.hpp"
#include "src/fatbin/registry.hpp"

namespace {

using namespace cublas_lazy;
using namespace cublas_lazy::fatbin;

/// What stood between <<< and >>>.
struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_memory;
  cudaStream_t stream;
  uintptr_t outer;  ///< Of a launch whose arguments are still being computed.
};

/// The module that pushes is the caller's, and the one that pops is the kernel's.
Shared<os::ThreadValue> innermost_configuration("launch configurations");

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

void __cudaRegisterUnifiedTable(void** module, void* functions, size_t function_window_bytes,
                                void* data, size_t data_window_bytes) {
  add(module, UnifiedTable{functions, function_window_bytes, data, data_window_bytes});
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_memory,
                                     cudaStream_t stream) {
  try {
    const os::ThreadValue& innermost = innermost_configuration.get();
    innermost.set(reinterpret_cast<uintptr_t>(
        new Configuration{grid, block, shared_memory, stream, innermost.get()}));
    return cudaSuccess;
  } catch (...) {
    return failure<cudaError_t>(cudaErrorMemoryAllocation);
  }
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_memory,
                                       void* stream) {
  try {
    const os::ThreadValue& innermost = innermost_configuration.get();
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const std::unique_ptr<Configuration> popped(reinterpret_cast<Configuration*>(innermost.get()));
    if (!popped) return failure<cudaError_t>(cudaErrorMissingConfiguration);
    innermost.set(popped->outer);
    *grid = popped->grid;
    *block = popped->block;
    *shared_memory = popped->shared_memory;
    *static_cast<cudaStream_t*>(stream) = popped->stream;
    return cudaSuccess;
  } catch (...) {
    return failure<cudaError_t>(cudaErrorMemoryAllocation);
  }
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
