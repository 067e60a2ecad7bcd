// Passes registrations on to NVIDIA's runtime.
#include "loader/os/os.hpp"
#include "src/fatbin/registry.hpp"

namespace cublas_lazy::fatbin {
namespace {

/// The calls are looked up before the registry's lock is taken: a plug-in
/// registers under the dynamic loader's lock, which a lookup needs too.
class VendorRuntime final : public Runtime {
 public:
  explicit VendorRuntime(void* library)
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

  void** add_module(void* fat_binary) override { return call<void**>(add_module_, fat_binary); }
  void remove_module(void** module) noexcept override { call(remove_module_, module); }
  bool load_module(void** module) noexcept override {
    return call<char>(load_module_, module) != 0;
  }

  void add(void** module, const Registration& registration) override {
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

}  // namespace

std::unique_ptr<Runtime> vendor_runtime(void* library) {
  return std::make_unique<VendorRuntime>(library);
}

}  // namespace cublas_lazy::fatbin
