// How the builtin backend passes the driver's errors on.
#pragma once

#include <string>

#include "src/core/errors.hpp"
#include "src/core/streams.hpp"

namespace cublas_lazy::builtin {

/// The driver's name and text for a status.
std::string describe_status(int status);

/// A driver's error, and the step that it stopped. The runtime and cuBLAS report it differently.
struct DriverError {
  int status;
  const char* what;
  std::string details;
};

[[noreturn]] void throw_driver_error(int status, const char* what);

inline void check(int status, const char* what) {
  if (status != 0) throw_driver_error(status, what);
}

}  // namespace cublas_lazy::builtin
