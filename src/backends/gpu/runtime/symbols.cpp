#include "src/backends/gpu/runtime/symbols.hpp"

#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/runtime/modules.hpp"
#include "src/backends/gpu/runtime/runtime.hpp"
#include "src/bridge/native.hpp"

namespace cublas_lazy::builtin {
namespace {

std::atomic<bool> are_with_vendor{false};

/// Newer runtimes take any address that is not a kernel's for a handle.
driver::CUfunction function_of_handle(const void* handle, bool is_registered) {
  driver::CUfunction function = nullptr;
  const OutsideCapture outside;
  const bool is_valid =
      handle != nullptr && !is_registered && CUDART_VERSION >= 12000 &&
      driver::newer::cuKernelGetFunction(
          &function, static_cast<driver::CUkernel>(const_cast<void*>(handle))) == 0;
  const bool is_bad_handle = CUDART_VERSION >= 12080 && handle != nullptr;
  require(is_valid, is_bad_handle ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction,
          "no kernel was registered at this address");
  return function;
}

}  // namespace

driver::CUfunction find_kernel(const void* host_function) {
  const Generation generation = current_generation();
  const std::optional<fatbin::Symbol> symbol = fatbin::find_symbol(host_function);
  if (!symbol || !symbol->is_kernel) return function_of_handle(host_function, symbol.has_value());
  if (!are_with_vendor) return kernel_of(*symbol, host_function, generation);
  driver::CUfunction kernel = nullptr;
  check(bridge::call_runtime("cudaGetFuncBySymbol", &kernel, host_function),
        "the kernel cannot be loaded");
  return kernel;
}

DeviceVariable find_variable(const void* host_address) {
  const Generation generation = current_generation();
  const std::optional<fatbin::Symbol> symbol = fatbin::find_symbol(host_address);
  require(symbol && !symbol->is_kernel, cudaErrorInvalidSymbol,
          "no variable was registered at this address");
  DeviceVariable variable{};
  if (are_with_vendor) {
    check(bridge::call_runtime("cudaGetSymbolAddress", &variable.address, host_address),
          "the variable is not known");
    check(bridge::call_runtime("cudaGetSymbolSize", &variable.size, host_address),
          "the variable is not known");
    return variable;
  }
  check(driver::cuModuleGetGlobal_v2(&variable.address, &variable.size,
                                     module_of(symbol->image, generation), symbol->name),
        "the variable is not in its module");
  return variable;
}

driver::CUkernel find_kernel_handle(const void* host_function) {
  const Generation generation = current_generation();
  const std::optional<fatbin::Symbol> symbol = fatbin::find_symbol(host_function);
  require(symbol && symbol->is_kernel, cudaErrorInvalidDeviceFunction,
          "no kernel was registered at this address");
  driver::CUkernel handle = nullptr;
  check(driver::newer::cuLibraryGetKernel(&handle, library_of(symbol->image, generation),
                                          symbol->name),
        "the kernel cannot be loaded");
  return handle;
}

char* part_of_variable(const void* symbol, size_t offset, size_t size, cudaMemcpyKind kind,
                       cudaMemcpyKind with_host) {
  if (size == 0) return nullptr;
  const DeviceVariable variable = find_variable(symbol);
  require(offset <= variable.size && size <= variable.size - offset, cudaErrorInvalidValue,
          "the range runs past the end of the variable");
  require(kind == with_host || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection, "this kind of copy takes the variable for host memory");
  return static_cast<char*>(variable.address) + offset;
}

void use_vendor_modules() { are_with_vendor = true; }

}  // namespace cublas_lazy::builtin
