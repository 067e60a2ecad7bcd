#include "src/backends/gpu/launch/driver_error.hpp"

#include "loader/base/text.hpp"

namespace cublas_lazy::builtin {

std::string describe_status(int status) {
  const auto error = static_cast<cudaError_t>(status);
  const char* name = nullptr;
  const char* text = nullptr;
  if (driver::cuGetErrorName(error, &name) != 0 || driver::cuGetErrorString(error, &text) != 0) {
    return concat("driver error ", status);
  }
  return concat(name, ": ", text);
}

void throw_driver_error(int status, const char* what) {
  if (status == cudaErrorCudartUnloading)
    throw DriverError{status, "the process is exiting, and the driver has shut down", {}};
  throw DriverError{status, what, describe_status(status)};
}

}  // namespace cublas_lazy::builtin
