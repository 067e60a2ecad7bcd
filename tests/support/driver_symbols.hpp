#pragma once

#include <vector>

#include "src/core/driver_api.hpp"

namespace cublas_lazy::test {

/// Every call of the driver's table.
inline std::vector<DriverSymbol*> driver_symbols() {
  return {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are names.
#define CUBLAS_LAZY_DRIVER_CALL(scope, name, since, parameters) &scope::name,
#include "src/core/generated/driver_calls.inc"
#undef CUBLAS_LAZY_DRIVER_CALL
  };
}

}  // namespace cublas_lazy::test
