#include "src/backends/gpu/runtime/pass_on.hpp"

#include "loader/base/text.hpp"

namespace cublas_lazy::builtin {

void require_driver_call(DriverSymbol& call) {
  if (call.address() != nullptr) return;
  reject(
      cudaErrorNotSupported, "the driver is too old",
      concat("it lacks ", call.name(), " of CUDA ", to_string(from_cuda_number(call.since()), 2)));
}

// NOLINTNEXTLINE(readability-function-size): a table.
void add_passed_on_functions(FunctionTable& table) {
#include "src/backends/gpu/runtime/generated/passed_on.inc"
}

}  // namespace cublas_lazy::builtin
