// Launching the program's own kernels, and asking about them and its variables.
#include "src/bridge/runtime/launch.hpp"
#include "src/backends/gpu/runtime/pass_on.hpp"

namespace cublas_lazy::builtin {
namespace {

/// For a grid or block that is too large, runtimes before 13 give another error than the driver.
int status_of_launch(int status) {
  return CUDART_VERSION < 13000 && status == cudaErrorInvalidValue ? cudaErrorInvalidConfiguration
                                                                   : status;
}

unsigned shared_size(size_t bytes) {
  return static_cast<unsigned>(std::min<size_t>(bytes, INT_MAX));
}

int launch(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
           cudaStream_t stream) {
  return status_of_launch(driver::cuLaunchKernel(find_kernel(kernel), grid.x, grid.y, grid.z,
                                                 block.x, block.y, block.z, shared_size(shared),
                                                 stream, arguments, nullptr));
}

int launch_cooperative(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                       cudaStream_t stream) {
  return status_of_launch(
      driver::cuLaunchCooperativeKernel(find_kernel(kernel), grid.x, grid.y, grid.z, block.x,
                                        block.y, block.z, shared_size(shared), stream, arguments));
}

#if CUDART_VERSION >= 11080
template <bool is_per_thread>
int launch_with_attributes(const cudaLaunchConfig_t* given, const void* kernel, void** arguments) {
  const cudaLaunchConfig_t launch = bridge::launch_from<is_per_thread>(given);
  if (driver::newer::cuLaunchKernelEx.address() == nullptr)
    return bridge::launch_plainly(launch, kernel, arguments);
  return status_of_launch(pass_on(driver::newer::cuLaunchKernelEx, &launch, kernel, arguments,
                                  static_cast<void**>(nullptr)));
}
#endif

int get_attributes(cudaFuncAttributes* output, const void* kernel) {
  require_output(output);
  driver::CUfunction function = find_kernel(kernel);
  const auto attribute = [&](driver::CUfunction_attribute number) {
    int value = 0;
    return driver::cuFuncGetAttribute(&value, number, function) == 0 ? value : 0;
  };
  cudaFuncAttributes found{};
  found.maxThreadsPerBlock = attribute(driver::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  found.sharedSizeBytes =
      static_cast<size_t>(attribute(driver::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
  found.constSizeBytes = static_cast<size_t>(attribute(driver::CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES));
  found.localSizeBytes = static_cast<size_t>(attribute(driver::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
  found.numRegs = attribute(driver::CU_FUNC_ATTRIBUTE_NUM_REGS);
  found.ptxVersion = attribute(driver::CU_FUNC_ATTRIBUTE_PTX_VERSION);
  found.binaryVersion = attribute(driver::CU_FUNC_ATTRIBUTE_BINARY_VERSION);
  found.cacheModeCA = attribute(driver::CU_FUNC_ATTRIBUTE_CACHE_MODE_CA);
  found.maxDynamicSharedSizeBytes =
      attribute(driver::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  found.preferredShmemCarveout =
      attribute(driver::CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
#if CUDART_VERSION >= 12000
  found.clusterDimMustBeSet = attribute(driver::CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET);
  found.requiredClusterWidth = attribute(driver::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
  found.requiredClusterHeight = attribute(driver::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
  found.requiredClusterDepth = attribute(driver::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
  found.nonPortableClusterSizeAllowed =
      attribute(driver::CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
  found.clusterSchedulingPolicyPreference =
      attribute(driver::CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);
#endif
  *output = found;
  return 0;
}

int set_attribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return driver::cuFuncSetAttribute(find_kernel(kernel),
                                    static_cast<driver::CUfunction_attribute>(attribute), value);
}

int set_cache_configuration(const void* kernel, cudaFuncCache configuration) {
  return driver::cuFuncSetCacheConfig(find_kernel(kernel), configuration);
}

int occupancy_with_flags(int* blocks, const void* kernel, int threads, size_t shared,
                         unsigned flags) {
  return driver::cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, find_kernel(kernel),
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

int function_of(cudaFunction_t* function, const void* kernel) {
  require_output(static_cast<void*>(function));
  const std::optional<fatbin::Symbol> symbol = fatbin::find_symbol(kernel);
  require(!symbol || symbol->is_kernel, cudaErrorInvalidDeviceFunction,
          "this is the address of a variable");
  *function = find_kernel(kernel);
  return 0;
}

[[maybe_unused]] int handle_of(driver::CUkernel* handle, const void* kernel) {
  require_output(static_cast<void*>(handle));
  *handle = find_kernel_handle(kernel);
  return 0;
}

[[maybe_unused]] int set_attribute_for_device(driver::CUkernel kernel, cudaFuncAttribute attribute,
                                              int value, int ordinal) {
  return pass_on(driver::newer::cuKernelSetAttribute, attribute, value, kernel,
                 device_handle(ordinal));
}

}  // namespace

#if CUDART_VERSION >= 11080
void to_driver(const cudaLaunchConfig_t& ours, driver::CUlaunchConfig& theirs) {
  // The driver lays the attributes out, and numbers them, as the runtime does.
  static_assert(sizeof(cudaLaunchAttribute) == sizeof(driver::CUlaunchAttribute));
  const dim3& grid = ours.gridDim;
  const dim3& block = ours.blockDim;
  theirs = {grid.x,
            grid.y,
            grid.z,
            block.x,
            block.y,
            block.z,
            shared_size(ours.dynamicSmemBytes),
            ours.stream,
            reinterpret_cast<driver::CUlaunchAttribute*>(ours.attrs),
            ours.numAttrs};
}
#endif

void add_launch_functions(FunctionTable& table) {
  ADD_WITH_TWIN(cudaLaunchKernel, launch);
  ADD_WITH_TWIN(cudaLaunchCooperativeKernel, launch_cooperative);
#if CUDART_VERSION >= 11080
  ADD(cudaLaunchKernelExC, launch_with_attributes<false>);
  ADD(cudaLaunchKernelExC_ptsz, launch_with_attributes<true>);
#endif
  ADD(cudaFuncGetAttributes, get_attributes);
  ADD(cudaFuncSetAttribute, set_attribute);
  ADD(cudaFuncSetCacheConfig, set_cache_configuration);
  ADD(cudaOccupancyMaxActiveBlocksPerMultiprocessor, occupancy);
  ADD(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, occupancy_with_flags);
  ADD(cudaGetFuncBySymbol, function_of);
#if CUDART_VERSION >= 12010
  ADD(cudaGetKernel, handle_of);
#endif
#if CUDART_VERSION >= 12080
  ADD(cudaKernelSetAttributeForDevice, set_attribute_for_device);
#endif
  ADD(cudaGetSymbolAddress, symbol_address);
  ADD(cudaGetSymbolSize, symbol_size);
}

}  // namespace cublas_lazy::builtin
