#include "src/backends/gpu/launch/load_module.hpp"

#include <array>

#include "loader/base/text.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"

namespace cublas_lazy::builtin {

driver::CUmodule load_module(const void* image, const char* what) {
  std::string log(4096, '\0');
  std::array options{driver::CU_JIT_ERROR_LOG_BUFFER, driver::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a size in the place of a pointer.
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  driver::CUmodule module = nullptr;
  const OutsideCapture outside;
  const int status = driver::cuModuleLoadDataEx(&module, image, 2, options.data(), values.data());
  if (status == 0) return module;
  log.resize(log.find('\0'));
  throw DriverError{status, what,
                    concat(describe_status(status), log.empty() ? "" : "; its log: ", trim(log))};
}

}  // namespace cublas_lazy::builtin
