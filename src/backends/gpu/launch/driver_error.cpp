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

}  // namespace cublas_lazy::builtin
