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

// The driver holds the context's lock while it loads a module, but not while its linker compiles.
driver::CUmodule compile_module(std::string& ptx, const char* what) {
  const OutsideCapture outside;
  driver::CUlinkState linker = nullptr;
  driver::CUmodule module = nullptr;
  if (driver::cuLinkCreate_v2(0, nullptr, nullptr, &linker) == 0) {
    void* cubin = nullptr;
    size_t size = 0;
    if (driver::cuLinkAddData_v2(linker, driver::CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "cublas_lazy", 0, nullptr, nullptr) != 0 ||
        driver::cuLinkComplete(linker, &cubin, &size) != 0 ||
        driver::cuModuleLoadDataEx(&module, cubin, 0, nullptr, nullptr) != 0)
      module = nullptr;
    driver::cuLinkDestroy(linker);
  }
  // The plain way also says what is wrong.
  return module != nullptr ? module : load_module(ptx.c_str(), what);
}

}  // namespace cublas_lazy::builtin
