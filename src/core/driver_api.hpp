// The driver's calls, types and constants, under NVIDIA's names in namespace driver. To use
// another, name it in a source file and run tools/generate.
//
// Every driver from CUDA 10.1 has the calls of `driver`. Those of `driver::newer` came later, and
// give "not supported" where they are missing.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstdint>

#ifdef CUDA_VERSION
#error "cuda.h redirects the names below to other forms of the calls"
#endif

// The driver's structs declare types inside anonymous unions.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#include "src/core/generated/driver_types.inc"
#pragma GCC diagnostic pop

namespace cublas_lazy {

/// Null on the cpu backend.
void* driver_library();

/// Finds all calls now. Each lookup takes the dynamic loader's lock, so none may come under ours.
void look_up_driver_calls(void* library);

/// The part of a DriverCall that does not depend on its type.
class DriverSymbol {
 public:
  constexpr DriverSymbol(const char* name, int since) noexcept : name_(name), since_(since) {}

  const char* name() const { return name_; }

  /// The release that introduced it, numbered as CUDA_VERSION is.
  int since() const { return since_; }

  /// Null if this driver lacks it.
  void* address() {
    void* known = address_.load(std::memory_order_relaxed);
    return known != nullptr || is_absent_ ? known : look_up(driver_library());
  }

  void* look_up(void* library);

 private:
  const char* name_;
  int since_;
  std::atomic<bool> is_absent_{false};
  std::atomic<void*> address_{nullptr};
};

template <class Signature>
class DriverCall;

/// The driver numbers its statuses as the runtime does.
template <class... Parameters>
class DriverCall<cudaError_t(Parameters...)> : public DriverSymbol {
 public:
  using DriverSymbol::DriverSymbol;

  cudaError_t operator()(Parameters... arguments) {
    auto* function = reinterpret_cast<cudaError_t (*)(Parameters...)>(address());
    return function != nullptr ? function(arguments...) : cudaErrorNotSupported;
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and a list of types.
#define CUBLAS_LAZY_DRIVER_CALL(scope, name, since, parameters) \
  namespace scope {                                             \
  extern DriverCall<cudaError_t parameters> name;               \
  }
// NOLINTEND(bugprone-macro-parentheses)
#include "src/core/generated/driver_calls.inc"
#undef CUBLAS_LAZY_DRIVER_CALL

}  // namespace cublas_lazy
