#include "src/backends/gpu/device/kernels.hpp"
#include "tests/emulator/kernel.hpp"

std::vector<cublas_lazy::emulator::Kernel> cublas_lazy::emulator::portable_kernels() {
  using namespace builtin;
  return {
#include "tests/emulator/generated/portable.inc"
  };
}
