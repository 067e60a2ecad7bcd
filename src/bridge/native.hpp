// How adapters and fallbacks reach NVIDIA's libraries. Nothing here makes a choice.
#pragma once

#include <cstddef>
#include <type_traits>

#include "loader/catalog/catalog.hpp"
#include "src/core/constants.hpp"
#include "src/core/errors.hpp"
#include "src/core/native_address.hpp"
#include "src/core/streams.hpp"

namespace cublas_lazy::bridge {

inline bool has_native(const char* name) { return native_address(name) != nullptr; }

/// As native_address, but rejects the call in place of giving null.
void* required_native(const char* name);

/// The arguments must have exactly the types that the loaded release gives the function.
template <class Result, class... Arguments>
Result call_native(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(required_native(name))(arguments...);
}

template <class... Arguments>
cudaError_t call_runtime(const char* name, Arguments... arguments) {
  return call_native<cudaError_t>(name, arguments...);
}

template <class... Arguments>
cublasStatus_t call_cublas(const char* name, Arguments... arguments) {
  return call_native<cublasStatus_t>(name, arguments...);
}

/// Of the library in use; on our own backends, of the caller's headers.
Version loaded_version(Component component);

inline int runtime_major() { return loaded_version(Component::runtime).major; }

/// Rejects the call with "not supported", saying which release is loaded.
[[noreturn]] void unsupported(Component component, const char* what, std::string_view details = {});

}  // namespace cublas_lazy::bridge
