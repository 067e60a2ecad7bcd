// How a failure of ours reaches the caller, whatever the function returns.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <limits>
#include <string>
#include <type_traits>

namespace cublas_lazy {

/// Makes an error show in cudaGetLastError like one of the runtime's own.
void raise_runtime_error(cudaError_t error) noexcept;

/// Makes an error show in cublasGetError, the only channel of the legacy API.
void raise_legacy_error(cublasStatus_t status) noexcept;

/// What the legacy API's functions return, none of which has room for a status.
template <class Result>
Result legacy_failure() noexcept {
  if constexpr (std::is_void_v<Result> || std::is_same_v<Result, int>) {
    return Result();  // An index counts from 1.
  } else if constexpr (std::is_floating_point_v<Result>) {
    return std::numeric_limits<Result>::quiet_NaN();
  } else {
    static_assert(std::is_same_v<Result, cuComplex> || std::is_same_v<Result, cuDoubleComplex>,
                  "failure<T> must be told how this type reports a failure");
    constexpr auto nan = std::numeric_limits<decltype(Result::x)>::quiet_NaN();
    return {nan, nan};
  }
}

/// Records `status` where the API keeps it, and gives a value that cannot pass for a result. Any
/// other type does not compile, since its 0 could mean success.
template <class Result>
Result failure(int status) noexcept {
  if constexpr (std::is_same_v<Result, cudaError_t>) {
    raise_runtime_error(static_cast<cudaError_t>(status));
    return static_cast<cudaError_t>(status);
  } else if constexpr (std::is_same_v<Result, cublasStatus_t>) {
    return static_cast<cublasStatus_t>(status);
  } else if constexpr (std::is_same_v<Result, const char*>) {
    return "cublas_lazy cannot give this text";
  } else if constexpr (std::is_same_v<Result, cudaChannelFormatDesc>) {
    return {0, 0, 0, 0, cudaChannelFormatKindNone};
  } else if constexpr (std::is_same_v<Result, size_t>) {
    return 0;  // A version number.
  } else {
    raise_legacy_error(static_cast<cublasStatus_t>(status));
    return legacy_failure<Result>();
  }
}

/// Thrown by our own implementations before they touch any output, and caught at the C boundary.
struct CallError {
  int status;
  /// Names the kind of mistake. It is logged once, with the details of its first occurrence.
  const char* what;
  std::string details;
  const char* subject = nullptr;  ///< Such as an attribute. Each is logged by itself.
};

[[noreturn]] void reject(int status, const char* what, std::string details = {});

[[noreturn]] void reject_about(const char* subject, int status, const char* what,
                               std::string details);

inline void require(bool holds, int status, const char* what) {
  if (!holds) reject(status, what);
}

inline void require_output(const void* output, int status = cudaErrorInvalidValue) {
  require(output != nullptr, status, "the output pointer is null");
}

inline void require_blas_output(const void* output) {
  require_output(output, CUBLAS_STATUS_INVALID_VALUE);
}

/// Logs the exception being handled, and gives its status.
int status_of_current_exception(const char* function_name) noexcept;

}  // namespace cublas_lazy
