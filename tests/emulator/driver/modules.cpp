// Loading and launching. The PTX only names the kernel and its specialisation; its source is what
// runs.
#include <cstring>
#include <list>
#include <mutex>
#include <string>

#include "tests/emulator/driver/queue.hpp"
#include "tests/emulator/grid.hpp"
#include "tests/emulator/kernel.hpp"
#include "tests/emulator/ptx/cp_async.hpp"

using namespace cublas_lazy::emulator;

struct CUfunc_st {
  Kernel kernel;
  unsigned specialisation;
  unsigned most_dynamic_shared_bytes = 48 << 10;
};

struct CUmod_st {
  std::string entry;
  CUfunc_st function;
};

namespace {

std::mutex mutex;
std::list<CUmod_st> modules;

unsigned specialisation_in(const void* ptx) {
  const char* constant = std::strstr(static_cast<const char*>(ptx), ",(");
  return constant != nullptr ? static_cast<unsigned>(std::stoul(std::string(constant + 2, 12))) : 0;
}

}  // namespace

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned /*count*/,
                            CUjit_option* /*options*/, void** /*values*/) {
  for (const auto& tier : {portable_kernels(), tensor_kernels()}) {
    for (const Kernel& kernel : tier) {
      const std::string entry = std::string("cublas_lazy_") + kernel.name;
      if (std::strstr(static_cast<const char*>(image), (".entry " + entry + "(").c_str()) ==
          nullptr)
        continue;
      const std::lock_guard lock(mutex);
      *module = &modules.emplace_back(CUmod_st{entry, {kernel, specialisation_in(image)}});
      return CUDA_SUCCESS;
    }
  }
  return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  if (module->entry != name) return CUDA_ERROR_NOT_FOUND;
  *function = &module->function;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  const auto bytes = static_cast<unsigned>(value);
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || bytes > most_shared_bytes)
    return CUDA_ERROR_INVALID_VALUE;
  function->most_dynamic_shared_bytes = bytes;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** /*extra*/) {
  const Kernel& kernel = function->kernel;
  const bool fits_grid = grid_x - 1 < 0x7fffffff && grid_y - 1 < 65535 && grid_z - 1 < 65535;
  const bool fits_block =
      static_cast<int>(block_x) == kernel.threads && block_y == 1 && block_z == 1;
  if (!fits_grid || !fits_block || shared_bytes > function->most_dynamic_shared_bytes)
    return CUDA_ERROR_INVALID_VALUE;
  enqueue(stream, [=, threads = kernel.threads, thread = kernel.bind(arguments[0])] {
    run({{grid_x, grid_y, grid_z}, threads, shared_bytes, function->specialisation}, [&] {
      thread();
      cublas_lazy::builtin::ptx::expect_no_copies();
    });
  });
  return CUDA_SUCCESS;
}
