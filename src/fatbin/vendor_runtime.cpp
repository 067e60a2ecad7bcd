#include "src/fatbin/vendor_runtime.hpp"

#include "loader/os/os.hpp"

namespace cublas_lazy::fatbin {
namespace {

/// What a runtime cannot register stays unknown to it, and the calls that use it fail.
template <class Result = void, class... Arguments>
Result call(void* function, Arguments... arguments) {
  if (function == nullptr) return Result();
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

}  // namespace

VendorRuntime::VendorRuntime(void* library)
    : add_module_(os::find_symbol(library, "__cudaRegisterFatBinary")),
      end_module_(os::find_symbol(library, "__cudaRegisterFatBinaryEnd")),
      remove_module_(os::find_symbol(library, "__cudaUnregisterFatBinary")),
      load_module_(os::find_symbol(library, "__cudaInitModule")),
      add_kernel_(os::find_symbol(library, "__cudaRegisterFunction")),
      add_variable_(os::find_symbol(library, "__cudaRegisterVar")),
      add_managed_(os::find_symbol(library, "__cudaRegisterManagedVar")),
      add_texture_(os::find_symbol(library, "__cudaRegisterTexture")),
      add_surface_(os::find_symbol(library, "__cudaRegisterSurface")),
      add_host_variable_(os::find_symbol(library, "__cudaRegisterHostVar")),
      add_unified_table_(os::find_symbol(library, "__cudaRegisterUnifiedTable")) {}

void** VendorRuntime::add_module(void* fat_binary) const {
  return call<void**>(add_module_, fat_binary);
}

void VendorRuntime::remove_module(void** module) const { call(remove_module_, module); }

bool VendorRuntime::load_module(void** module) const {
  return call<char>(load_module_, module) != 0;
}

void VendorRuntime::add(void** module, const Registration& registration) const {
  std::visit([&](const auto& arguments) { this->pass(module, arguments); }, registration);
}

void VendorRuntime::pass(void** module, const Kernel& kernel) const {
  call(add_kernel_, module, kernel.host_function, kernel.device_function, kernel.name,
       kernel.thread_limit, kernel.thread, kernel.block, kernel.block_size, kernel.grid_size,
       kernel.warp_size);
}

void VendorRuntime::pass(void** module, const Variable& variable) const {
  call(variable.is_managed ? add_managed_ : add_variable_, module, variable.host_address,
       variable.device_address, variable.name, variable.is_external, variable.size,
       variable.is_constant, variable.is_global);
}

void VendorRuntime::pass(void** module, const Reference& reference) const {
  if (reference.is_texture) {
    call(add_texture_, module, reference.host_address, reference.device_address, reference.name,
         reference.dimensions, reference.is_normalised, reference.is_external);
  } else {
    call(add_surface_, module, reference.host_address, reference.device_address, reference.name,
         reference.dimensions, reference.is_external);
  }
}

void VendorRuntime::pass(void** module, const HostVariable& variable) const {
  call(add_host_variable_, module, variable.name, variable.host_address, variable.size);
}

void VendorRuntime::pass(void** module, const UnifiedTable& table) const {
  call(add_unified_table_, module, table.functions, table.function_window_bytes, table.data,
       table.data_window_bytes);
}

void VendorRuntime::pass(void** module, const End& /*end*/) const { call(end_module_, module); }

}  // namespace cublas_lazy::fatbin
