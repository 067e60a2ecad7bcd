#include "src/core/errors.hpp"

#include "loader/base/text.hpp"
#include "loader/os/log.hpp"

namespace cublas_lazy {

void reject(int status, const char* what, std::string details) {
  throw CallError{status, what, std::move(details)};
}

int status_of_current_exception(const char* function_name) noexcept {
  try {
    try {
      throw;
    } catch (const CallError& error) {
      const std::string topic = concat(function_name, ": ", error.what);
      log_once(LogLevel::error, topic,
               error.details.empty() ? topic : concat(topic, " (", error.details, ")"));
      return error.status;
    }
  } catch (...) {
    log_once(LogLevel::error, "out of host memory");
    return starts_with(function_name, "cuda") ? static_cast<int>(cudaErrorMemoryAllocation)
                                              : static_cast<int>(CUBLAS_STATUS_ALLOC_FAILED);
  }
}

}  // namespace cublas_lazy
