// Passes registrations on to NVIDIA's runtime.
#pragma once

#include "src/fatbin/registration.hpp"

namespace cublas_lazy::fatbin {

/// Plain data. The calls are looked up before the registry's lock is taken: a plug-in registers
/// under the dynamic loader's lock, which a lookup needs too.
class VendorRuntime {
 public:
  explicit VendorRuntime(void* library);

  bool operator==(const VendorRuntime& other) const { return add_module_ == other.add_module_; }

  /// The handles for modules are the runtime's own.
  void** add_module(void* fat_binary) const;
  void add(void** module, const Registration& registration) const;
  void remove_module(void** module) const;
  bool load_module(void** module) const;

 private:
  void pass(void** module, const Kernel& kernel) const;
  void pass(void** module, const Variable& variable) const;
  void pass(void** module, const Reference& reference) const;
  void pass(void** module, const HostVariable& variable) const;
  void pass(void** module, const UnifiedTable& table) const;
  void pass(void** module, const End& end) const;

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
  void* add_unified_table_;
};

}  // namespace cublas_lazy::fatbin
