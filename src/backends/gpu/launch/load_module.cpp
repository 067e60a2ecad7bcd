#include "src/backends/gpu/launch/load_module.hpp"

#include <array>
#include <map>

#include "loader/base/text.hpp"
#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"

namespace cublas_lazy::builtin {
namespace {

/// A library serves every context, and outlives them.
struct Libraries {
  os::Mutex mutex;
  std::map<std::string, driver::CUlibrary> by_ptx;
};

Shared<Libraries> shared_libraries("compiled PTX");

/// Null under a driver before 12, or if it does not compile.
driver::CUlibrary library_of(const std::string& ptx) {
  Libraries& all = shared_libraries.get();
  std::unique_lock lock(all.mutex);
  if (const auto found = all.by_ptx.find(ptx); found != all.by_ptx.end()) return found->second;
  lock.unlock();
  driver::CUlibrary library = nullptr;
  if (driver::newer::cuLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr,
                                       0) != 0)
    return nullptr;
  lock.lock();
  return all.by_ptx[ptx] = library;
}

}  // namespace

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

// The driver holds the context's lock while it compiles a module, but not while it compiles a
// library.
driver::CUmodule compile_module(const std::string& ptx, const char* what) {
  const OutsideCapture outside;
  driver::CUlibrary library = library_of(ptx);
  driver::CUmodule module = nullptr;
  if (library != nullptr && driver::newer::cuLibraryGetModule(&module, library) == 0) return module;
  // The plain way also says what is wrong.
  return load_module(ptx.c_str(), what);
}

}  // namespace cublas_lazy::builtin
