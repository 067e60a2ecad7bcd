// Launching the program's own kernels, and asking about them and its variables.
#include "src/builtin/runtime/calls.hpp"
#include "src/builtin/runtime/modules.hpp"

namespace cublas_lazy::builtin {
namespace {

/// What the driver calls a bad value here is a shape that the GPU cannot run.
int status_of_launch(int status) {
  return status == cudaErrorInvalidValue ? cudaErrorInvalidConfiguration : status;
}

unsigned shared_size(size_t bytes) {
  return static_cast<unsigned>(std::min<size_t>(bytes, INT_MAX));
}

int launch(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
           cudaStream_t stream) {
  return status_of_launch(DRIVER(cuLaunchKernel, find_kernel(kernel), grid.x, grid.y, grid.z,
                                 block.x, block.y, block.z, shared_size(shared), stream, arguments,
                                 nullptr));
}

int launch_cooperative(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                       cudaStream_t stream) {
  return status_of_launch(DRIVER(cuLaunchCooperativeKernel, find_kernel(kernel), grid.x, grid.y,
                                 grid.z, block.x, block.y, block.z, shared_size(shared), stream,
                                 arguments));
}

int get_attributes(cudaFuncAttributes* output, const void* kernel) {
  require_output(output);
  void* function = find_kernel(kernel);
  const auto attribute = [&](int number) {
    int value = 0;
    return DRIVER(cuFuncGetAttribute, &value, number, function) == 0 ? value : 0;
  };
  cudaFuncAttributes found{};
  found.maxThreadsPerBlock = attribute(0);
  found.sharedSizeBytes = static_cast<size_t>(attribute(1));
  found.constSizeBytes = static_cast<size_t>(attribute(2));
  found.localSizeBytes = static_cast<size_t>(attribute(3));
  found.numRegs = attribute(4);
  found.ptxVersion = attribute(5);
  found.binaryVersion = attribute(6);
  found.cacheModeCA = attribute(7);
  found.maxDynamicSharedSizeBytes = attribute(8);
  found.preferredShmemCarveout = attribute(9);
#if CUDART_VERSION >= 12000
  found.clusterDimMustBeSet = attribute(10);
  found.requiredClusterWidth = attribute(11);
  found.requiredClusterHeight = attribute(12);
  found.requiredClusterDepth = attribute(13);
  found.nonPortableClusterSizeAllowed = attribute(14);
  found.clusterSchedulingPolicyPreference = attribute(15);
#endif
  *output = found;
  return 0;
}

int set_attribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return DRIVER(cuFuncSetAttribute, find_kernel(kernel), attribute, value);
}

int set_cache_configuration(const void* kernel, cudaFuncCache configuration) {
  return DRIVER(cuFuncSetCacheConfig, find_kernel(kernel), configuration);
}

int occupancy_with_flags(int* blocks, const void* kernel, int threads, size_t shared,
                         unsigned flags) {
  return DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, blocks, find_kernel(kernel),
                threads, shared, flags);
}

int occupancy(int* blocks, const void* kernel, int threads, size_t shared) {
  return occupancy_with_flags(blocks, kernel, threads, shared, 0);
}

int symbol_address(void** address, const void* symbol) {
  require_output(address);
  *address = find_variable(symbol).address;
  return 0;
}

int symbol_size(size_t* size, const void* symbol) {
  require_output(size);
  *size = find_variable(symbol).size;
  return 0;
}

}  // namespace

void add_launch_functions(FunctionTable& table) {
  ADD_WITH_TWIN(cudaLaunchKernel, launch);
  ADD_WITH_TWIN(cudaLaunchCooperativeKernel, launch_cooperative);
  ADD(cudaFuncGetAttributes, get_attributes);
  ADD(cudaFuncSetAttribute, set_attribute);
  ADD(cudaFuncSetCacheConfig, set_cache_configuration);
  ADD(cudaOccupancyMaxActiveBlocksPerMultiprocessor, occupancy);
  ADD(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, occupancy_with_flags);
  ADD(cudaGetSymbolAddress, symbol_address);
  ADD(cudaGetSymbolSize, symbol_size);
}

}  // namespace cublas_lazy::builtin
