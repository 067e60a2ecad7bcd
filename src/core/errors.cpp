#include "src/core/errors.hpp"

#include "loader/base/text.hpp"
#include "loader/os/log.hpp"
#include "src/core/lt_log.hpp"

namespace cublas_lazy {

void reject(int status, const char* what, std::string details) {
  throw CallError{status, what, std::move(details)};
}

void reject_about(const char* subject, int status, const char* what, std::string details) {
  throw CallError{status, what, std::move(details), subject};
}

int status_of_current_exception(const char* function_name) noexcept {
  try {
    try {
      throw;
    } catch (const CallError& error) {
      const std::string what =
          error.subject != nullptr ? concat(error.subject, ": ", error.what) : error.what;
      const std::string whole =
          error.details.empty() ? what : concat(what, " (", error.details, ")");
      log_once(LogLevel::error, concat(function_name, ": ", what),
               concat(function_name, ": ", whole));
      if (starts_with(function_name, "cublasLt")) log_for_lt(LtLevel::error, function_name, whole);
      return error.status;
    }
  } catch (...) {
    log_once(LogLevel::error, "out of host memory");
    return starts_with(function_name, "cuda") ? static_cast<int>(cudaErrorMemoryAllocation)
                                              : static_cast<int>(CUBLAS_STATUS_ALLOC_FAILED);
  }
}

}  // namespace cublas_lazy
