// Calls a function of the driver or of NVML, for which we have no headers.
#pragma once

#include "loader/facts/driver_status.hpp"
#include "loader/os/os.hpp"

namespace cublas_lazy {

/// The arguments must have exactly the function's types. Gives its status, which is 0 for success.
template <class... Arguments>
int call(void* library, const char* name, Arguments... arguments) {
  auto* function = os::find_symbol<int(Arguments...)>(library, name);
  return function != nullptr ? function(arguments...) : driver_status::symbol_not_found;
}

}  // namespace cublas_lazy
